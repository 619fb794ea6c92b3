"""Gets a canvas onto a real terminal, which may be on a slow link, have few colours, or disconnect."""
