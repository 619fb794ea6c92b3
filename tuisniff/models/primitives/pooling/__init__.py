"""The operations of an HTM layer: what pooling rules call, and what the lowest layer is compiled from."""
