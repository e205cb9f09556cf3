"""Playing a sweep's runs, in processes on this machine or on a cluster."""
