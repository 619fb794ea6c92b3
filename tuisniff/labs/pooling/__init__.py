"""The temporal pooling lab, in which an upper layer learns to hold still while a word is spelled out."""
