package dev.fallow.finance.savings;

import static java.util.Objects.requireNonNull;

import dev.fallow.finance.bills.Bills;
import dev.fallow.finance.bills.DayCosts;
import dev.fallow.finance.pricing.Rates;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.money.Accrual;
import dev.fallow.model.money.BilledRate;
import dev.fallow.model.money.BillingSample;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.store.Store;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.DoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns accruals into the ledger's lines, for one span. */
final class SavingsCalculator {
    private static final class Sum {
        final Accrual first;
        final YearMonth month;
        final @Nullable Money rate;
        final SortedSet<Long> entries = new TreeSet<>();
        double hours;
        double amount;
        double estimate;
        double billed;
        boolean checked;

        Sum(Accrual first, YearMonth month, @Nullable Money rate) {
            this.first = first;
            this.month = month;
            this.rate = rate;
        }

        LedgerLine saving() {
            DoubleFunction<Money> money = figure ->
                    new Money(BigDecimal.valueOf(figure), requireNonNull(rate).currency(), rate.basis());
            ResourceRef subject = first.subject();
            return new LedgerLine(
                    month,
                    first.type(),
                    subject.id(),
                    subject.name(),
                    subject.place().account(),
                    first.policy(),
                    first.tags(),
                    Math.round(hours * 100) / 100.0,
                    rate == null ? null : money.apply(amount),
                    checked ? new LedgerLine.Check(money.apply(estimate), money.apply(billed)) : null,
                    List.copyOf(entries),
                    subject.place(),
                    null);
        }
    }

    /** @param fromBill whether its rate comes from the bill, so that the two can be compared */
    private record Slice(
            Accrual accrual,
            LocalDate day,
            double unitHours,
            @Nullable Money rate,
            boolean fromBill) {}

    private final Span span;
    private final DayCosts costs;
    private final Ledger.Observer observer;
    private final Map<List<Object>, Sum> sums = new LinkedHashMap<>();

    private SavingsCalculator(Span span, DayCosts costs, Ledger.Observer observer) {
        this.observer = observer;
        this.span = span;
        this.costs = costs;
    }

    static List<LedgerLine> of(Store store, Span span, Ledger.Observer observer) {
        List<String> resources = store.read(tables -> tables.ledger().resources(span));
        Instant earliest = span.from().minus(Accrual.LONGEST).minus(Duration.ofDays(Rates.DAYS_BACK));
        Set<String> saving = Set.copyOf(store.read(tables -> tables.ledger().saving(span)));
        Bills bills = saving.isEmpty()
                ? new Bills(store, LocalDate.MAX, LocalDate.MAX)
                : new Bills(
                        store, Bills.dayOf(earliest), Bills.dayOf(span.until()).plusDays(7));
        SavingsCalculator calculator =
                new SavingsCalculator(span, new DayCosts(bills, saving::contains, Integer.MAX_VALUE), observer);
        for (String key : resources) {
            store.look(tables -> {
                Instant seenUntil = tables.resources()
                        .get(key)
                        .filter(tracked -> tracked.goneAt() == null)
                        .map(tracked -> tracked.observation().goodUntil())
                        .orElse(Instant.MAX);
                List<Accrual> accruals = tables.ledger().of(key, span);
                List<Accrual> ofWhole = accruals.stream()
                        .flatMap(accrual -> accrual.subject().kind().pricedWithin(key).stream())
                        .distinct()
                        .flatMap(whole -> tables.ledger().of(whole, span).stream())
                        .toList();
                calculator.take(
                        key,
                        accruals.stream()
                                .flatMap(accrual -> accrual.besides(ofWhole))
                                .toList(),
                        new BillingTimeline(tables.ledger().marks(key, earliest)),
                        seenUntil);
            });
        }
        return calculator.sums.values().stream().map(Sum::saving).toList();
    }

    /** @param seenUntil the end of the time in which the resource's state is known */
    private void take(String key, List<Accrual> accruals, BillingTimeline timeline, Instant seenUntil) {
        List<Slice> slices = accruals.stream()
                .flatMap(accrual -> slices(accrual, timeline, seenUntil).stream())
                .toList();
        Map<LocalDate, Double> saved = slices.stream()
                .filter(slice -> slice.accrual().type() == Accrual.Type.REALISED
                        && slice.accrual().shape() != Accrual.Shape.RESIZED)
                .collect(Collectors.groupingBy(Slice::day, Collectors.summingDouble(Slice::unitHours)));
        for (Slice slice : slices) {
            Accrual accrual = slice.accrual();
            Money rate = slice.rate();
            YearMonth month = YearMonth.from(slice.day());
            Sum sum = sums.computeIfAbsent(
                    List.of(
                            month,
                            accrual.type(),
                            accrual.subject().key(),
                            accrual.policy(),
                            rate == null ? "" : rate.currency() + rate.basis()),
                    any -> new Sum(accrual, month, rate));
            double hourly = rate == null ? 0 : rate.amount().doubleValue() / Money.HOURS_IN_A_MONTH;
            if (rate != null && accrual.type() == Accrual.Type.REALISED) {
                observer.saved(slice.day(), rate, slice.unitHours() / Money.HOURS_IN_A_MONTH);
            }
            sum.entries.add(accrual.entry());
            // A resized machine saves while it runs, so it saves no hours.
            sum.hours += accrual.shape() == Accrual.Shape.RESIZED ? 0 : Math.max(0, slice.unitHours());
            sum.amount += hourly * slice.unitHours();
            if (rate != null
                    && slice.fromBill()
                    && costs.isSettled(accrual.subject().place().subscription(), rate.basis(), slice.day())) {
                DayCosts.Cost cost = costs.of(key).get(slice.day());
                double billed = cost == null ? 0 : cost.on(rate.basis()).doubleValue();
                double allSaved = requireNonNull(saved.get(slice.day()));
                // What the day would have cost without Fallow, less what it did cost.
                Optional<Double> otherwise = accrual.shape() == Accrual.Shape.KEPT
                        ? Optional.of(0.0)
                        : timeline.unitHours(slice.day()).map(ran -> hourly * (ran + allSaved));
                otherwise.ifPresent(whole -> {
                    sum.checked = true;
                    sum.estimate += hourly * slice.unitHours();
                    sum.billed += (whole - billed) * slice.unitHours() / allSaved;
                });
            }
        }
    }

    private List<Slice> slices(Accrual accrual, BillingTimeline timeline, Instant seenUntil) {
        Span longest = requireNonNull(accrual.span());
        Instant from = Times.later(longest.from(), span.from());
        Instant until = Times.earlier(
                Times.earlier(span.until(), accrual.shape() == Accrual.Shape.KEPT ? null : seenUntil),
                timeline.within(longest)
                        .filter(accrual::isEndedBy)
                        .findFirst()
                        .map(BillingSample::at)
                        .orElse(longest.until()));
        boolean resized = accrual.shape() == Accrual.Shape.RESIZED;
        if (resized) {
            until = Times.earlier(
                    until, timeline.nextChangeOfSize(accrual.size(), longest).orElse(null));
        }
        if (!from.isBefore(until)) {
            return List.of();
        }
        Optional<BilledRate> billed = rate(accrual, timeline);
        Money rate = billed.isPresent() ? billed.get().of(1, accrual.monthly()) : accrual.monthly();
        if (resized && rate != null) {
            rate = rate.times(1 - (double) accrual.bottom() / accrual.top());
        }
        List<Slice> slices = new ArrayList<>();
        for (BillingTimeline.Piece piece : timeline.pieces(new Span(from, until))) {
            long units = accrual.unitsSaved(piece.units());
            for (Instant at = piece.span().from();
                    units != 0 && at.isBefore(piece.span().until()); ) {
                LocalDate day = Bills.dayOf(at);
                Instant end = Times.earlier(
                        Bills.startOf(day.plusDays(1)), piece.span().until());
                slices.add(new Slice(
                        accrual,
                        day,
                        units * BillingTimeline.hours(new Span(at, end)),
                        rate,
                        billed.isPresent() && !resized));
                at = end;
            }
        }
        return slices;
    }

    /**
     * The billed rate on the days before the action, whenever their bill arrived. A snapshot has only days after it.
     */
    private Optional<BilledRate> rate(Accrual accrual, BillingTimeline timeline) {
        LocalDate day = Bills.dayOf(requireNonNull(accrual.span()).from());
        NavigableMap<LocalDate, DayCosts.Cost> days = costs.of(accrual.watched());
        if (accrual.shape() == Accrual.Shape.KEPT) {
            return Rates.of(
                    accrual.watched(), days.subMap(day, false, day.plusDays(7), true), new BillingTimeline(List.of()));
        }
        return accrual.shape() == Accrual.Shape.FLAT
                ? Optional.empty()
                : Rates.of(accrual.watched(), days.subMap(day.minusDays(Rates.DAYS_BACK), true, day, false), timeline)
                        .filter(rate -> rate.fits(accrual.subject().kind(), accrual.size()));
    }
}
