package dev.fallow.finance.showback;

import static java.util.Objects.requireNonNullElse;

import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.store.Store;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One finding's monthly saving, and all that it can be grouped by.
 *
 * @param owner empty where none is known
 * @param monthly null where it is unpriced
 */
public record WasteItem(
        String resource,
        String name,
        Kind kind,
        String account,
        String subscription,
        String group,
        String owner,
        Map<String, String> tags,
        String policy,
        Action action,
        String reason,
        @Nullable Money monthly) {
    public static final List<String> DIMENSIONS =
            List.of("owner", "team", "account", "subscription", "group", "kind", "policy", "resource");

    /** Those that the ledger has too. */
    public static final List<String> WITH_THE_LEDGER =
            List.of("policy", "team", "owner", "account", "subscription", "group", "resource");

    /** The daemon's findings that would save something, with each resource counted once. */
    public static List<WasteItem> open(Store store) {
        return store.read(tables -> tables.findings().all().stream()
                .filter(finding -> finding.verdict().overruledBy() == null
                        && finding.verdict().status().counts()
                        && finding.verdict().action().saves())
                .map(finding -> of(
                        finding,
                        tables.findings().saving(finding).orElse(null),
                        tables.resources()
                                .get(finding.subject().key())
                                .flatMap(tracked ->
                                        tracked.resource().protection().effectiveTags())
                                .orElse(Map.of())))
                .toList());
    }

    private static WasteItem of(Finding finding, @Nullable Money saving, Map<String, String> tags) {
        ResourceRef subject = finding.subject();
        Verdict verdict = finding.verdict();
        return new WasteItem(
                subject.id(),
                subject.name(),
                subject.kind(),
                subject.place().account(),
                subject.place().subscription(),
                subject.place().group(),
                requireNonNullElse(finding.owner(), ""),
                tags,
                finding.policy(),
                verdict.action(),
                verdict.reason(),
                saving);
    }

    public String value(String dimension) {
        return switch (dimension) {
            case "owner" -> owner;
            case "account" -> account;
            case "subscription" -> subscription;
            case "group" -> group;
            case "kind" -> kind.toString();
            case "policy" -> policy;
            case "resource" -> resource;
            default -> tags.getOrDefault(dimension.substring(Grouping.TAG.length()), "");
        };
    }
}
