"""What a config may say. config/README.md documents every key."""
