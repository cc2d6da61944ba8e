package dev.latchkey.benchmarks.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/**
 * One measurement.
 *
 * @param error half the width of JMH's 99.9% confidence interval, or NaN if there is none
 */
public record Figure(double value, double error) {
  public static Figure of(double value) {
    return new Figure(value, Double.NaN);
  }

  /** Returns the value to three significant digits, and at most three decimals. */
  String rounded() {
    BigDecimal thousandths = BigDecimal.valueOf(Math.round(value * 1000), 3);
    return value < 0.0005 ? "0" : thousandths.round(new MathContext(3)).toPlainString();
  }

  @Override
  public String toString() {
    return Double.isNaN(error)
        ? rounded()
        : String.format(Locale.ROOT, "%s ±%.0f%%", rounded(), 100 * error / value);
  }
}
