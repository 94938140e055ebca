# irace with a t-test, which aims at the mean. Arguments: INSTANCES RUNS SEED. See xtask/src/tune/peers.rs.
suppressMessages(library(irace))
numbers <- as.integer(commandArgs(trailingOnly = TRUE))
costs <- file("stdin", "r")

say <- function(words, configuration) {
  cat("\n", words, paste0(names(configuration), "=", unlist(lapply(configuration, as.character))), "\n")
  flush(stdout())
}

runner <- function(experiment, scenario) {
  say(c("@run", experiment$instance, experiment$seed), experiment$configuration)
  list(cost = as.numeric(readLines(costs, 1)))
}

scenario <- list(
  targetRunner = runner, instances = seq_len(numbers[1]) - 1, maxExperiments = numbers[2], seed = numbers[3] + 1,
  testType = "t-test", configurationsFile = "start.txt", logFile = "", quiet = TRUE
)
elites <- irace(scenario = scenario, parameters = readParameters("parameters.txt"))
say("@best", removeConfigurationsMetaData(elites[1, ]))
