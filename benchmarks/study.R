# Times the dissertation's analysis of whole levels for study.py. Reads one level a line:
#   file rows columns largest_k
# and prints for each: CPU seconds, and the k-means sums of squares added over k.
suppressMessages({
  library(cba)
  library(kohonen)
})
set.seed(1)
for (job in strsplit(readLines("stdin"), " ")) {
  size <- as.numeric(job[2:4])
  X <- matrix(as.numeric(readBin(job[1], "raw", size[1] * size[2])), size[1], byrow = TRUE)
  squares <- 0
  took <- system.time(for (k in 2:size[3]) {
    squares <- squares + suppressWarnings(kmeans(X, k, nstart = 2000))$tot.withinss
    som(X, somgrid(k, 1, "hexagonal"), rlen = 2000, alpha = c(0.05, 0.01))
    for (theta in seq(0.95, 0.1, by = -0.05)) {
      capture.output(fit <- rockCluster(X, k, theta = theta))
      if (nlevels(fit$cl) == k) break
    }
  })
  cat(sum(took[1:2]), squares, "\n")
}
