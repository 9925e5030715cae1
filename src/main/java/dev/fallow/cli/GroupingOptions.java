package dev.fallow.cli;

import dev.fallow.finance.showback.Grouping;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The option that filters a report, and the reading of it with {@code --by}, whose choices differ by command. */
public final class GroupingOptions {
    @Option(
            names = "--where",
            paramLabel = "KEY=VALUE",
            description =
                    "Count only this, such as team=shop, or team= for what has none. KEY is anything that --by takes. Repeatable")
    private List<String> where = new ArrayList<>();

    public Grouping read(List<String> by, List<String> choices) {
        return Grouping.read("--", by, where, choices);
    }
}
