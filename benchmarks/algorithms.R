# Times R's clustering for algorithms.py. Reads one job a line on standard input:
#   what file rows columns k amount theta
# and prints for each: CPU seconds, quality, peak resident KiB so far.
suppressMessages({
  library(cba)
  library(kohonen)
})
set.seed(1)
seconds <- function(work) sum(system.time(work, gcFirst = FALSE)[1:2])
peak <- function() gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))

for (job in strsplit(readLines("stdin"), " ")) {
  size <- as.numeric(job[3:7])
  X <- matrix(as.numeric(readBin(job[2], "raw", size[1] * size[2])), size[1], byrow = TRUE)
  k <- size[3]
  amount <- size[4]
  map <- function(epochs) som(X, somgrid(k, 1, "hexagonal"), rlen = epochs)
  means <- function(starts) suppressWarnings(kmeans(X, k, nstart = starts))
  # Times that will be multiplied leave out the work that a full run does only once.
  if (job[1] == "kmeans_starts") {
    took <- max(seconds(means(amount)) - seconds(unique(X)), 0)
    quality <- NA
  } else if (job[1] == "som") {
    took <- seconds(fit <- map(amount))
    quality <- mean(rowSums((X - fit$codes[[1]][fit$unit.classif, ])^2))
  } else if (job[1] == "som_epochs") {
    took <- max(seconds(map(amount + 1)) - seconds(map(1)), 0)
    quality <- NA
  } else {
    took <- seconds(capture.output(fit <- rockCluster(X, k, theta = size[5])))
    quality <- nlevels(fit$cl)
  }
  cat(took, quality, peak(), "\n")
}
