"""A participant's readouts under every specification, and the tables."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from neuroreuse.analyses.multiverse import Options, Settings
from neuroreuse.analyses.multiverse.specifications import shares, specifications
from neuroreuse.config.data import Cleaning
from neuroreuse.config.tests import Contrasts
from neuroreuse.decoding.evidence import Evidence
from neuroreuse.layout import StoreFiles
from neuroreuse.preprocess.store import Store
from neuroreuse.readout.courses import Readings, side_by_side, write_readings
from neuroreuse.stages.job import Job
from neuroreuse.stages.preprocess import fill
from neuroreuse.stages.subjects import open_subject
from neuroreuse.subject import Decoding, Fit, Subject

TRAINING = ("lag", "fwhm", "C")


def respecify(job: Job) -> None:
    options, cleaning = _options(job), job.get("cleaning", Cleaning)
    entries = {name: e for _, e in job.config.tests.entries()[::-1] for name in e.readouts}
    entries = {name: e.model_copy(update={"readout": name}) for name, e in entries.items()}
    wanted = (
        options.value("fwhm", n, e) for n in range(options.counts["fwhm"]) for e in entries.values()
    )
    smoothings = sorted({*wanted, *job.config.smoothings} - {None})
    variants: list[Readings] = []
    for number in range(options.counts["confounds"]):
        confounds = options.value("confounds", number, next(iter(entries.values())))
        store = Store(job.files.store)
        if confounds is not None or store.missing(product(store.rois, smoothings)):
            other = (
                cleaning
                if confounds is None
                else cleaning.model_copy(update={"confounds": confounds})
            )
            # These are gigabytes, and are not kept.
            store = fill(Store(StoreFiles(job.scratch, job.item)), job, other, smoothings)
        variants += _variants(open_subject(job, store), options, entries)
    write_readings(job.layout.part("multiverse", job.item, "npz"), side_by_side(variants))


def sum_multiverse(job: Job) -> None:
    table = specifications(
        job.readings("multiverse"),
        job.get("regions"),
        job.config,
        _options(job),
        job.groups(job.included),
    )
    job.write_group({"specifications": table, "multiverse": shares(table)})


def _options(job: Job) -> Options:
    return Options(
        job.config, job.get("multiverse", Settings), job.get("cleaning", Cleaning).confounds
    )


def _variants(
    subject: Subject, options: Options, entries: dict[str, Contrasts]
) -> Iterator[Readings]:
    """In the order of lag, smoothing, C and omitted classes."""
    config, readers = subject.config, []
    for number in range(options.counts["omit"]):
        omits = {name: options.value("omit", number, entry) for name, entry in entries.items()}
        readouts = {
            name: own if omits[name] is None else own.model_copy(update={"omit": omits[name]})
            for name, own in config.readouts.items()
        }
        readers.append(replace(subject, config=config.model_copy(update={"readouts": readouts})))
    of_decoder = {config.readouts[name].decoder: entry for name, entry in entries.items()}
    known: dict[tuple, Evidence] = {}  # the main setting is often one of the alternatives too

    def evidence(fit: Fit) -> Evidence:
        if (key := (fit.name, fit.roi, fit.lag, fit.fwhm, fit.decoder.C)) not in known:
            known[key] = subject.evidence(fit)
        return known[key]

    def decode(name: str, numbers: tuple[int, ...]) -> Decoding:
        chosen = zip(TRAINING, numbers, strict=True)
        lag, fwhm, C = (options.value(choice, n, of_decoder[name]) for choice, n in chosen)
        if isinstance(fits := subject.fits(name, lag), str):
            return fits
        decoder = fits[0].decoder.but(C=C or fits[0].decoder.C)
        fits = [replace(f, decoder=decoder, fwhm=f.fwhm if fwhm is None else fwhm) for f in fits]
        return dict(zip(subject.series.rois, subject.map(evidence, fits), strict=True))

    for numbers in product(*(range(options.counts[choice]) for choice in TRAINING)):
        decodings = {name: decode(name, numbers) for name in config.read_decoders}
        yield from (reader.readings(decodings) for reader in readers)
