# irace with a t-test, which aims at the mean. Arguments: PEER INSTANCES RUNS SEED DETERMINISTIC.
# See xtask/src/tune/peers.rs.
suppressMessages(library(irace))
numbers <- as.integer(commandArgs(trailingOnly = TRUE)[-1])
costs <- file("stdin", "r")

say <- function(words, configuration) {
  cat("\n", words, paste0(names(configuration), "=", unlist(lapply(configuration, as.character))), "\n")
  flush(stdout())
}

runner <- function(experiment, scenario) {
  say(c("@run", experiment$instance, experiment$seed), experiment$configuration)
  list(cost = as.numeric(readLines(costs, 1)))
}

# With few runs, or repeats of one workload, it does better to test early.
first_test <- if (numbers[1] > 1 && numbers[2] > 50) 5 else 2
scenario <- list(
  targetRunner = runner, instances = seq_len(numbers[1]) - 1, maxExperiments = numbers[2], seed = numbers[3] + 1,
  deterministic = numbers[4] == 1, testType = "t-test", firstTest = first_test, mu = first_test,
  configurationsFile = "start.txt", logFile = "", quiet = TRUE
)
if (file.exists("forbidden.txt")) scenario$forbiddenFile <- "forbidden.txt"
race <- function(...) irace(scenario = c(scenario, ...), parameters = readParameters("parameters.txt"))
# It refuses a small budget unless it is told to make do with fewer iterations.
elites <- tryCatch(race(), error = function(refusal) race(nbIterations = 2, minNbSurvival = 2))
say("@best", removeConfigurationsMetaData(elites[1, ]))
