package dev.fallow.cli.output;

import dev.fallow.model.Words;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Total;
import dev.fallow.model.resource.Action;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How a finding's saving reads in a table. */
public final class SavingText {
    private SavingText() {}

    /** @param counts whether the finding is one whose saving is added up */
    public static String cell(@Nullable Money saving, boolean counts, Action action) {
        if (saving != null) {
            return saving.toString();
        }
        return isUnpriced(null, counts, action) ? "unpriced" : "-";
    }

    public static boolean isUnpriced(@Nullable Money saving, boolean counts, Action action) {
        return saving == null && action.saves() && counts;
    }

    /** Fallow does not act on a report, so its money is named apart from the savings. */
    public static String reports(long count, List<Money> atStake) {
        String people = Words.count(count, "report") + (count == 1 ? " needs" : " need") + " a person to act.";
        return atStake.isEmpty()
                ? people
                : people + " Reports put "
                        + atStake.stream().map(Money::toString).collect(Collectors.joining(" and "))
                        + " a month at stake, which is not counted as a saving.";
    }

    /** The figure, and after a plus sign any amounts that have no exchange rate. */
    public static String cell(@Nullable Total total) {
        if (total == null || total.isNothing()) {
            return "-";
        }
        return total.parts().isEmpty()
                ? total.leftOut()
                : total.figure() + (total.unconverted().isEmpty() ? "" : " + " + total.leftOut());
    }
}
