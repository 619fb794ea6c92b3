"""The pooling lab on running text, which it reads in order and cuts into words."""
