"""A quicker twin of `lasting` for banks with many inputs. It gives the very same bits."""

from tuisniff.models.bank.twins.lasting import LastingTwin


class WideLastingTwin(LastingTwin):
    KERNEL = "bank.twins.wide_kernel"
    ORDER = "F"  # it works on one neuron at a time, so it keeps each neuron's dendrites together
