package dev.fallow.model.money;

import dev.fallow.model.Words;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One figure in the reporting currency, and what it is made of.
 *
 * @param parts the figure by basis, largest first
 * @param unconverted amounts that have no exchange rate, which the figure leaves out
 */
public record Total(BigDecimal amount, String currency, List<Money> parts, List<Money> unconverted) {

    /** Adds exact amounts and rounds once, so that a total does not depend on how its amounts were grouped. */
    public static final class Sum {
        private record Unit(String currency, Money.Basis basis) {}

        private final String currency;
        private final Map<Money.Basis, BigDecimal> converted = new EnumMap<>(Money.Basis.class);
        private final Map<Unit, BigDecimal> unconverted = new HashMap<>();

        public Sum(String currency) {
            this.currency = currency;
        }

        /** @param rate into the reporting currency; empty where there is none */
        public void add(Money money, Optional<BigDecimal> rate) {
            rate.ifPresentOrElse(
                    value -> add(money.amount().multiply(value), money.basis()),
                    () -> addUnconverted(money.amount(), money.currency(), money.basis()));
        }

        /** @param amount already in the reporting currency */
        public void add(BigDecimal amount, Money.Basis basis) {
            converted.merge(basis, amount, BigDecimal::add);
        }

        public void addUnconverted(BigDecimal amount, String ownCurrency, Money.Basis basis) {
            unconverted.merge(new Unit(ownCurrency, basis), amount, BigDecimal::add);
        }

        public Total total() {
            return new Total(
                    converted.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add),
                    currency,
                    converted.entrySet().stream()
                            .map(part -> new Money(part.getValue(), currency, part.getKey()))
                            .filter(part -> part.amount().signum() != 0)
                            .sorted(Money.dearestFirst(part -> part))
                            .toList(),
                    unconverted.entrySet().stream()
                            .map(part -> new Money(
                                    part.getValue(),
                                    part.getKey().currency(),
                                    part.getKey().basis()))
                            .filter(part -> part.amount().signum() != 0)
                            .sorted(Comparator.comparing(Money::currency).thenComparing(Money::basis))
                            .toList());
        }
    }

    public Total {
        amount = amount.setScale(2, RoundingMode.HALF_UP);
    }

    /** Of amounts that are already converted wherever there is a rate, as findings' savings are. */
    public static Total of(String currency, List<Money> amounts) {
        Sum sum = new Sum(currency);
        amounts.forEach(money -> sum.add(
                money,
                Optional.of(BigDecimal.ONE).filter(any -> money.currency().equals(currency))));
        return sum.total();
    }

    /** Such as "120.00 EUR (all from your bill)". */
    public String explained() {
        return explained("");
    }

    /** @param unit words that follow the figure, such as " a month" */
    public String explained(String unit) {
        if (parts.isEmpty() && !unconverted.isEmpty()) {
            return leftOut() + unit + ", with no exchange rate into " + currency;
        }
        return figure()
                + unit
                + (parts.isEmpty() ? "" : " (" + madeOf() + ")")
                + (unconverted.isEmpty() ? "" : ", and " + leftOut() + " with no exchange rate");
    }

    /** The figure itself for the reporting currency, and for another currency what is left out in it. */
    public BigDecimal in(String code) {
        return code.equals(currency)
                ? amount
                : unconverted.stream()
                        .filter(part -> part.currency().equals(code))
                        .map(Money::amount)
                        .reduce(BigDecimal.valueOf(0, 2), BigDecimal::add);
    }

    /** Its parts, and then what it leaves out. */
    public List<Money> amounts() {
        return Stream.concat(parts.stream(), unconverted.stream()).toList();
    }

    public boolean isNothing() {
        return parts.isEmpty() && unconverted.isEmpty();
    }

    /** Such as "78% from your bill, 22% at list price". It is empty for a figure of nothing. */
    public String madeOf() {
        Map<String, Double> sources = new LinkedHashMap<>();
        parts.forEach(part -> sources.merge(source(part.basis()), part.amount().doubleValue(), Double::sum));
        if (sources.size() == 1) {
            return "all " + sources.keySet().iterator().next();
        }
        // Shares of a sum that has a negative part would pass 100%.
        if (sources.values().stream().anyMatch(value -> value <= 0)) {
            return parts.stream().map(part -> part + " " + source(part.basis())).collect(Collectors.joining(", "));
        }
        double whole =
                sources.values().stream().mapToDouble(Double::doubleValue).sum();
        List<String> shares = new ArrayList<>();
        double before = 0;
        for (Map.Entry<String, Double> source : sources.entrySet()) {
            // Rounding the running sum makes the shares add up to 100.
            long percent = Math.round(100 * (before + source.getValue()) / whole) - Math.round(100 * before / whole);
            shares.add((percent == 0 ? "under 1" : percent == 100 ? "over 99" : String.valueOf(percent)) + "% "
                    + source.getKey());
            before += source.getValue();
        }
        return String.join(", ", shares);
    }

    private static String source(Money.Basis basis) {
        return switch (basis) {
            case BILLED, AMORTISED -> "from your bill";
            case LIST -> "at list price";
            case GIVEN -> "at given prices";
            case COMMITMENT -> "in freed commitment, not cash";
        };
    }

    /** Such as "12.00 GBP and 3.50 USD". It is empty where everything was converted. */
    public String leftOut() {
        Map<String, BigDecimal> sums = new TreeMap<>();
        unconverted.forEach(part -> sums.merge(part.currency(), part.amount(), BigDecimal::add));
        return sums.entrySet().stream()
                .map(sum -> Money.format(sum.getValue(), sum.getKey()))
                .collect(Collectors.joining(" and "));
    }

    /** The figure with no mention of what it leaves out. Show {@link #leftOut} beside it. */
    public String figure() {
        return Money.format(amount, currency);
    }

    /** The figure, and any amounts that it leaves out. */
    @Override
    public String toString() {
        return figure() + (unconverted.isEmpty() ? "" : " (and " + leftOut() + " with no exchange rate)");
    }

    /** As a sentence about a monthly saving. */
    public String asSaving(long unpricedResources) {
        String priced = explained(" a month");
        if (unpricedResources == 0) {
            return isNothing() ? "Nothing to save." : "Total saving: " + priced + ".";
        }
        return "Total saving: " + (isNothing() ? "" : priced + ", and ")
                + Words.count(unpricedResources, "unpriced resource") + ".";
    }
}
