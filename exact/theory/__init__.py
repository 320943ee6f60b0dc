"""The objects that the proofs handle: paths, couplings, influences, entropies and divergences."""
