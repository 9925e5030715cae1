package dev.fallow.requests;

import dev.fallow.audit.Secrets;
import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.Installation;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Consent;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Phase;
import dev.fallow.model.finding.PossibleSaving;
import dev.fallow.model.finding.Sentences;
import dev.fallow.model.finding.Status;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.ActionPlan;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.store.ScopeName;
import dev.fallow.store.Tables;
import dev.fallow.wire.Csv;
import dev.fallow.wire.Json;
import java.io.Writer;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A finding as people and scripts see it.
 * @param subscription its name, or its id where no name is known
 * @param team empty where it has no team tag
 * @param monthlySaving null where another policy decides instead, and less for a pool whose cluster would be stopped, so that a list adds up to its total
 */
public record OpenFinding(
        String id,
        String resource,
        String name,
        Kind kind,
        String account,
        String subscription,
        String subscriptionId,
        String group,
        @Nullable String owner,
        String team,
        String policy,
        Status status,
        Phase stage,
        Action action,
        String reason,
        String next,
        List<String> evidence,
        List<String> warnings,
        @Nullable Money monthlySaving,
        @Nullable String overruledBy,
        Instant foundAt,
        @Nullable Request approval) {
    /**
     * What a person is asked to approve.
     *
     * @param ticket the finding's id and a digest of this request, so that nobody approves what they were not shown
     * @param deletes whether it deletes the resource, or machines of it
     * @param approvers the only people who may approve; empty if its owner and the operators may
     */
    public record Request(
            String ticket, List<String> changes, List<String> losses, boolean deletes, List<String> approvers) {
        private static final int DIGITS = 12;

        static @Nullable Request of(ActiveConfiguration config, Finding finding) {
            Consent consent = finding.consent();
            if (consent == null || !consent.needsApproval()) {
                return null;
            }
            ActionPlan plan = finding.verdict().plan();
            List<String> changes = Stream.concat(
                            plan.adjustments().stream()
                                    .map(adjustment -> adjustment.setting() + " from " + adjustment.from() + " to "
                                            + adjustment.to()),
                            plan.removals().stream().map(member -> "removes " + member.name()))
                    .toList();
            return new Request(
                    finding.id() + "~"
                            + Secrets.digest(Json.write(List.of(consent.terms(), changes, plan.deletes())))
                                    .substring(0, DIGITS),
                    changes,
                    consent.terms().losses(),
                    plan.deletes() > 0,
                    config.policies()
                            .named(finding.policy())
                            .map(policy -> policy.audience().approvers())
                            .orElse(List.of()));
        }

        /** The finding's id in a ticket. Text that is not a ticket is returned unchanged. */
        public static String findingIn(String ticket) {
            return ticket.replaceFirst("^(\\w+)~\\w+$", "$1");
        }
    }

    /** Largest saving first. */
    public static List<OpenFinding> all(Installation installation) {
        return installation
                .store()
                .read(tables -> tables.findings().all().stream()
                        .map(finding -> of(tables, installation.config(), finding))
                        .sorted(Money.dearestFirst(OpenFinding::monthlySaving).thenComparing(OpenFinding::status))
                        .toList());
    }

    public static void csv(Writer out, Stream<OpenFinding> findings) {
        Csv.write(
                out,
                List.of(
                        "id",
                        "resource",
                        "kind",
                        "owner",
                        "policy",
                        "status",
                        "stage",
                        "action",
                        "monthlySaving",
                        "currency",
                        "basis",
                        "overruledBy",
                        "reason",
                        "next",
                        "team",
                        "group",
                        "subscription",
                        "subscriptionId"),
                findings.map(one -> {
                    Optional<Money> saving = Optional.ofNullable(one.monthlySaving);
                    return Arrays.<@Nullable Object>asList(
                            one.id,
                            one.resource,
                            one.kind,
                            one.owner,
                            one.policy,
                            one.status,
                            one.stage,
                            one.action,
                            saving.map(Money::amount).orElse(null),
                            saving.map(Money::currency).orElse(null),
                            saving.map(Money::basis).orElse(null),
                            one.overruledBy,
                            one.reason,
                            one.next,
                            one.team,
                            one.group,
                            one.subscription,
                            one.subscriptionId);
                }));
    }

    public static OpenFinding of(Tables tables, ActiveConfiguration config, Finding finding) {
        return of(tables, config, finding, null);
    }

    /** @param reader the zone to give times in; null for a schedule's own, and otherwise UTC */
    public static OpenFinding of(Tables tables, ActiveConfiguration config, Finding finding, @Nullable ZoneId reader) {
        ResourceRef subject = finding.subject();
        String subscription = subject.place().subscription();
        Verdict verdict = finding.verdict();
        Optional<Money> saving = tables.findings().saving(finding);
        Optional<String> whyLess = saving.filter(counted -> !counted.equals(verdict.monthlySaving()))
                .map(any -> PossibleSaving.WHY_LESS);
        return new OpenFinding(
                finding.id(),
                subject.id(),
                subject.name(),
                subject.kind(),
                subject.place().account(),
                tables.scopeNames().get(subscription).map(ScopeName::name).orElse(subscription),
                subscription,
                subject.place().group(),
                finding.owner(),
                tables.resources()
                        .get(subject.key())
                        .flatMap(tracked -> tracked.resource().protection().effectiveTags())
                        .map(tags -> tags.get(config.accountSettings().owners().teamTag()))
                        .map(team -> Words.lower(team.strip()))
                        .orElse(""),
                finding.policy(),
                verdict.status(),
                finding.phase(),
                verdict.action(),
                Sentences.of(verdict.summary(), reader),
                NextStep.of(tables, config, finding, reader),
                Stream.concat(Sentences.of(verdict.reasons(), reader).stream(), whyLess.stream())
                        .toList(),
                Sentences.of(verdict.concerns(), reader),
                saving.orElse(null),
                verdict.overruledBy(),
                finding.foundAt(),
                Request.of(config, finding));
    }
}
