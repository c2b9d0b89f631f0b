# Fits a hidden Markov model of binomial items with depmixS4, for strategies.py. Arguments:
#   file states turns starts
# Prints the CPU seconds and the best log-likelihood.
suppressMessages(library(depmixS4))
job <- commandArgs(trailingOnly = TRUE)
panel <- read.csv(job[1])
size <- as.numeric(job[2:4])
items <- seq_len(ncol(panel) / 2) - 1
responses <- lapply(sprintf("cbind(right%d, wrong%d) ~ 1", items, items), as.formula)
set.seed(1)
best <- -Inf
took <- system.time(for (start in seq_len(size[3])) {
  model <- depmix(responses, data = panel, nstates = size[1],
                  family = rep(list(binomial()), length(items)),
                  ntimes = rep(size[2], nrow(panel) / size[2]))
  capture.output(fitted <- try(fit(model, verbose = FALSE), silent = TRUE))
  if (!inherits(fitted, "try-error")) best <- max(best, logLik(fitted))
})
cat(sum(took[1:2]), format(best, nsmall = 3), "\n")
