package dev.fallow.finance;

import dev.fallow.engine.NoticeText;
import dev.fallow.finance.bills.Accounting;
import dev.fallow.finance.bills.Bills;
import dev.fallow.finance.savings.Ledger;
import dev.fallow.finance.showback.Grouping;
import dev.fallow.finance.showback.SpendQuery;
import dev.fallow.finance.showback.SpendReport;
import dev.fallow.model.Span;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Total;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A week's spend, savings and waste. */
public record WeeklyDigest(LocalDate first, LocalDate last, List<Line> lines) {
    private static final int WASTE_NAMED = 5;

    public record Line(String what, Total amount) {
        public String say() {
            return what + ": " + amount + (amount.parts().isEmpty() ? "" : ", " + amount.madeOf());
        }
    }

    /** The seven days before the given day. */
    public static WeeklyDigest before(Accounting accounting, LocalDate day) {
        LocalDate first = day.minusDays(7);
        LocalDate last = day.minusDays(1);
        SpendReport spend = SpendReport.of(accounting, SpendQuery.of(first, last, Grouping.of()));
        SpendReport unowned = SpendReport.of(
                accounting, SpendQuery.of(first, last, new Grouping(List.of(), Map.of("owner", Set.of("")))));
        List<Line> lines = new ArrayList<>();
        if (spend.has(Money.Basis.BILLED)) {
            lines.add(new Line("Spent, as billed through " + spend.last(), spend.billed()));
        }
        if (spend.has(Money.Basis.AMORTISED)) {
            lines.add(new Line("Spent, with commitments amortised, through " + spend.last(), spend.amortised()));
        }
        lines.add(new Line("Spent on what has no owner", unowned.total()));
        lines.add(new Line("Saved", Ledger.realised(accounting, new Span(Bills.startOf(first), Bills.startOf(day)))));
        lines.addAll(accounting
                .store()
                .read(tables -> tables.findings().dearest(WASTE_NAMED).stream()
                        .map(finding -> new Line(
                                "Wasted each month by " + NoticeText.name(finding.subject()),
                                accounting
                                        .exchange()
                                        .total(
                                                tables.findings().saving(finding).stream()
                                                        .toList(),
                                                accounting.now())))
                        .toList()));
        lines.removeIf(line -> line.amount().isNothing());
        return new WeeklyDigest(first, last, lines);
    }
}
