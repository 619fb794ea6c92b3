"""Operations on whole images, and synapses that join each pixel to a ring of others."""
