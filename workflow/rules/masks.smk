rule masks:
    """Bring each ROI onto a participant's BOLD grid."""
    input:
        IMAGES,
    output:
        [EACH.mask(roi) for roi in SETTINGS.rois],
        picture=EACH.roi_picture,
        receipt=receipt("masks", "{subject}"),
    resources:
        **needs("masks"),
    params:
        made_from("masks"),
    shell:
        "{JOB} {rule} {wildcards.subject:q} {threads}"
