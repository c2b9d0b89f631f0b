"""Time latent classes beside StepMix with 10 starts, on one core and simulated data.

python -m benchmarks.latent

Classical analysis is compared by log-likelihood, and the default model by kappa with the truth.
"""

import warnings

from stepmix.stepmix import StepMix
from threadpoolctl import threadpool_limits

from analytics.clustering import LatentClasses
from benchmarks.measure import header, row, timed
from benchmarks.simulated import matrix, planted

SIZES = [(200, 10, 3, 0.9), (1000, 20, 6, 0.6), (500, 200, 10, 0.3), (10_000, 50, 8, 0.6)]


def main() -> None:
    warnings.simplefilter("ignore")  # StepMix's, about starts that did not converge
    LatentClasses(12).fit(planted(300, 200, 4, 0.3, 0).X)  # compile before any clock starts
    header("Data", "Prior", "Ratio (target 5x)", "Log-likelihood, theirs", "Kappa, theirs")
    for n, width, k, p in SIZES:
        data = planted(n, width, k, p, seed=n)
        X, quiet = matrix(data), {"verbose": 0, "progress_bar": 0}
        with threadpool_limits(1):
            peer = StepMix(k, measurement="binary", n_init=10, random_state=0, **quiet)
            theirs, _ = timed(peer.fit, X)
            for prior in (False, True):
                ours, fit = timed(LatentClasses(k, prior=prior).fit, X)
                likelihoods = f"{fit.log_likelihood_:,.2f}, {peer.score(X) * len(X):,.2f}"
                row(
                    f"{len(X):,} x {width}, k = {k}",
                    "on" if prior else "off",
                    f"{theirs / ours:.0f}x",
                    "-" if prior else likelihoods,
                    f"{data.recovery(fit.labels_):.3f}, {data.recovery(peer.predict(X)):.3f}",
                )


if __name__ == "__main__":
    main()
