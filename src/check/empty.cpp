// Remove this once the directory has sources.
