# Fits a line to a table of doses and responses, and prints it as JSON.

doses <- read.csv(commandArgs(trailingOnly = TRUE)[1])
model <- lm(response ~ dose, data = doses)
cat(sprintf(
  '{"intercept": %.4f, "slope": %.4f, "r_squared": %.4f}\n',
  coef(model)[1], coef(model)[2], summary(model)$r.squared
))
