# Only its fixtures use it.
excludedimports = ["pytest"]
