"""Running jobs in other processes. `pool` is the way in; this is empty so that a worker starts quickly."""
