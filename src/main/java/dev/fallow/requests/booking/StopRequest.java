package dev.fallow.requests.booking;

import dev.fallow.audit.AuditEntry;
import dev.fallow.engine.Transaction;
import dev.fallow.engine.wake.Bookings;
import dev.fallow.engine.wake.EnvironmentMembers;
import dev.fallow.engine.wake.Sleeper;
import dev.fallow.model.BadInput;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Consent;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Pause;
import dev.fallow.model.finding.Status;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import dev.fallow.policy.Environment;
import dev.fallow.rules.Coverage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Has a target's own policy stop or scale it without waiting for its conditions. The guard, the limits and the fresh check still apply. */
record StopRequest(RequestContext context) {
    BookingRequests.Receipt ask(Target target) {
        Transaction tx = context.tx();
        RequestContext.Selection selection = context.select(
                target,
                "stopped",
                (permissions, member) -> permissions.requireMayStop(member.resource(), member.policies()));
        Optional.ofNullable(target.environment())
                .ifPresent(environment ->
                        selection.members().forEach(member -> requireMember(environment, member.resource())));
        Instant at = context.form().from(tx.now());
        if (context.form().end(tx.now(), at, at).isPresent()) {
            throw new BadInput("A stop takes no period. To have it started again later, book a start.");
        }
        String id = tx.ids().next();
        List<Booking> parts = context.parts(
                id, Booking.Type.STOP, target, selection.members(), new Span(at, at.plus(Bookings.STOP_WAITS)));
        new Bookings(tx).add(parts);
        Stream<String> sentences = at.isAfter(tx.now())
                ? Stream.of(RequestContext.label(target, selection.members()) + " will be stopped on " + context.say(at)
                        + ". To call that off: fallow bookings cancel " + id)
                : outcomes(target, parts);
        return new BookingRequests.Receipt(
                List.of(Stream.concat(sentences, selection.notes().stream()).collect(Collectors.joining(" "))),
                List.of(id));
    }

    /** It was a member once, but may have left since. */
    private static void requireMember(Environment environment, Resource resource) {
        environment.doubt(resource).ifPresent(why -> {
            throw new BadInput("Environment " + environment.name()
                    + " cannot be stopped now, because Fallow cannot tell whether " + resource.name()
                    + " still belongs to it. " + why + ". Try again later, or name the resources to stop.");
        });
    }

    /** Resources that fare alike share a sentence. */
    private Stream<String> outcomes(Target target, List<Booking> parts) {
        Transaction tx = context.tx();
        Map<String, List<String>> byOutcome = new LinkedHashMap<>();
        int refused = 0;
        for (Booking part : parts) {
            Sleeper member = Sleeper.of(tx.tables(), tx.config(), part.subject().key(), tx.now())
                    .orElseThrow();
            Finding finding = Bookings.findingOf(tx.tables(), part).orElse(null);
            String outcome;
            if (member.isChanging()) {
                outcome = member.isStopping() ? "is already being stopped" : "will be stopped once it has started";
            } else if (finding == null
                    && member.mayBeRunning()
                    && Coverage.of(tx.config().rulebook(), member.resource(), tx.now())
                            .isEmpty()) {
                outcome = "cannot be stopped. Its policy's expression leaves it out";
                new Bookings(tx).end(part, AuditEntry.FALLOW, "No policy covers it");
                refused++;
            } else if (finding == null) {
                // The request stays open until a direct read shows that there is still nothing to stop.
                outcome = (member.resource().usage().power() == PowerState.STOPPED
                                ? "was already stopped"
                                : "was already as low as its policy would set it")
                        + " when Fallow last saw it, on " + context.say(member.seenAt())
                        + ", and will be checked again";
            } else if (finding.verdict().status() == Status.HELD) {
                outcome = "cannot be stopped. " + finding.verdict().reason();
                new Bookings(tx).end(part, AuditEntry.FALLOW, finding.verdict().reason());
                refused++;
            } else {
                outcome = goesAhead(member, finding, parts);
            }
            byOutcome
                    .computeIfAbsent(outcome, any -> new ArrayList<>())
                    .add(part.subject().name());
        }
        List<String> sentences = byOutcome.entrySet().stream()
                .map(group -> (group.getValue().size() == 1 ? "" : "Each of ") + Words.some(group.getValue()) + " "
                        + group.getKey() + ".")
                .toList();
        if (refused == parts.size()) {
            throw new BadInput(String.join(" ", sentences));
        }
        return target.environment() == null
                ? sentences.stream()
                : Stream.concat(Stream.of("Environment " + target.name() + " stops in order."), sentences.stream());
    }

    private String goesAhead(Sleeper member, Finding finding, List<Booking> parts) {
        Transaction tx = context.tx();
        Verdict verdict = finding.verdict();
        Set<String> asked = parts.stream().map(part -> part.subject().key()).collect(Collectors.toSet());
        List<Resource> users = tx.config().policies().environmentsOf(member.resource()).stream()
                .flatMap(
                        environment -> EnvironmentMembers.of(tx.tables(), tx.config(), environment, tx.now())
                                .awaitedByStopOf(member.resource())
                                .stream())
                .map(Sleeper::resource)
                .filter(other -> !asked.contains(other.key()))
                .distinct()
                .toList();
        Optional<String> obstacle = tx.tables()
                .pauseOf(finding.policy())
                .map(Pause::say)
                .or(() -> Optional.of(verdict.reason()).filter(any -> verdict.status() != Status.DUE))
                .or(() -> Optional.ofNullable(finding.consent())
                        .filter(Consent::needsApproval)
                        .map(consent -> String.join(". ", consent.approvalReasons()) + ". To agree: fallow approve "
                                + finding.id()))
                .or(() -> Optional.of("It is needed by " + context.names().of(users))
                        .filter(any -> !users.isEmpty()));
        if (obstacle.isPresent()) {
            return "cannot be " + verdict.action().done() + " yet, and the request waits for up to "
                    + Times.say(Bookings.STOP_WAITS) + ". " + obstacle.get();
        }
        Instant back = verdict.plan().restoreAt();
        return "will be " + verdict.action().done()
                + (back == null
                        ? ", and stays so until someone starts it"
                        : ", and will be back on " + context.say(back));
    }
}
