"""The anomaly lab: it learns from good images, then shows where a suspect image departs from them."""
