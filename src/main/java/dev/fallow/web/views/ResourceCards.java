package dev.fallow.web.views;

import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.SituationLoader;
import dev.fallow.engine.wake.BookingStore;
import dev.fallow.engine.wake.Sleeper;
import dev.fallow.model.Times;
import dev.fallow.model.Truth;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.finding.Status;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.Usage;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.policy.Policy;
import dev.fallow.requests.ActiveSnooze;
import dev.fallow.requests.NextStep;
import dev.fallow.requests.OpenFinding;
import dev.fallow.requests.Permissions;
import dev.fallow.rules.Rules;
import dev.fallow.store.Tables;
import dev.fallow.store.table.FindingFilter;
import dev.fallow.web.Page;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the cards of resources for one visitor.
 *
 * @param reader null for UTC
 */
public record ResourceCards(
        Tables tables, Permissions permissions, @Nullable ZoneId reader, Instant now) {
    private static final String PAGE_SIZE = "20";

    /** What they own, and what they approve for. Whatever is about to change comes first, then what is asleep. */
    public Page<ResourceCard> own(String page) {
        FindingFilter.Reach reach = permissions.ownFindings();
        Stream<String> soonest =
                tables
                        .findings()
                        .ids(FindingFilter.within(reach), FindingFilter.Order.SOONEST, 0, Integer.MAX_VALUE)
                        .stream()
                        .flatMap(id -> tables.findings().get(id).stream())
                        .filter(finding -> finding.consent() != null)
                        .map(finding -> finding.subject().key());
        Stream<TrackedResource> others = tracked(tables.resources().search("", reach, 0, Integer.MAX_VALUE).stream())
                .filter(one -> one.goneAt() == null || undoable(one.resource()).isPresent())
                .sorted(Comparator.comparing(one -> isDueBackOrBooked(one.resource())
                        ? 0
                        : switch (one.resource().usage().power()) {
                            case STOPPED, POWERED_OFF -> 0;
                            case RUNNING, STARTING, STOPPING, UNKNOWN -> 1;
                            case NONE -> 2;
                        }));
        Page<String> keys = Page.of(
                Stream.concat(soonest, others.map(one -> one.resource().key()))
                        .distinct()
                        .toList(),
                page,
                PAGE_SIZE);
        return new Page<>(
                tracked(keys.items().stream()).map(this::of).toList(), keys.total(), keys.number(), keys.size());
    }

    public ResourceCard of(TrackedResource tracked) {
        Resource resource = tracked.resource();
        ActiveConfiguration config = permissions.config();
        Optional<Sleeper> sleeper = Sleeper.of(tables, config, resource.key(), now);
        ResourceCard.State state = sleeper.map(ResourceCards::state).orElse(ResourceCard.State.DELETED);
        List<Finding> findings = tables.findings().of(resource.key()).stream()
                .filter(finding -> permissions.maySee(resource, finding.policy()))
                .toList();
        boolean mayProtect = permissions.mayProtect(resource);
        return new ResourceCard(
                resource.id(),
                resource.name(),
                resource.kind(),
                resource.place().group(),
                state,
                next(tracked, findings),
                findings.stream()
                        .filter(finding -> permissions.mayApprove(resource, finding.policy()))
                        .map(finding -> OpenFinding.of(tables, config, finding, reader))
                        .filter(finding -> finding.approval() != null)
                        .toList(),
                tables.snoozes().of(resource.key()).stream()
                        .filter(snooze -> snooze.until().isAfter(now) && permissions.maySee(resource, snooze))
                        .map(snooze -> ActiveSnooze.of(snooze, resource.name()))
                        .toList(),
                mayProtect
                        && sleeper.filter(one -> one.isAsleep()
                                        && state != ResourceCard.State.STARTING
                                        && one.whyUnmanaged().isEmpty())
                                .isPresent(),
                undoable(resource).filter(any -> mayProtect).orElse(null),
                mayProtect,
                mayProtect
                        ? config.policies().policies().stream()
                                .filter(policy -> policy.action() != Action.REPORT && policy.mayCover(resource))
                                .map(Policy::name)
                                .toList()
                        : findings.stream()
                                .map(Finding::policy)
                                .filter(permissions::approvesFor)
                                .toList());
    }

    /** The action that an undo would take back. */
    public Optional<Action> undoable(Resource resource) {
        return tables.intents().startedOn(resource.key(), 1).stream()
                .filter(action -> action.state() == Intent.State.SUCCEEDED
                        && action.reversedAt() == null
                        && action.isReversible())
                .filter(any -> tables.restores()
                        .get(resource.key())
                        .filter(PendingRestore::isAskedFor)
                        .isEmpty())
                .map(Intent::action)
                .findFirst();
    }

    private boolean isDueBackOrBooked(Resource resource) {
        return tables.restores().get(resource.key()).isPresent()
                || !new BookingStore(tables).liveOf(resource.key()).isEmpty();
    }

    private Stream<TrackedResource> tracked(Stream<String> keys) {
        return keys.flatMap(key -> tables.resources().get(key).stream());
    }

    private List<String> next(TrackedResource tracked, List<Finding> findings) {
        Resource resource = tracked.resource();
        ActiveConfiguration config = permissions.config();
        Stream<String> restores = tables.restores().get(resource.key()).stream()
                .map(restore -> permissions.visiblePart(resource, restore))
                .filter(restore -> !restore.isEmpty())
                .map(restore -> NextStep.of(restore, reader));
        if (tracked.goneAt() != null) {
            return restores.toList();
        }
        List<Finding> announced = findings.stream()
                .filter(finding ->
                        finding.consent() != null && finding.consent().terms().acts())
                .toList();
        // The projection also has the schedules that are open now, and so have no finding yet.
        Stream<String> later = Rules.project(
                        config.rulebook(), SituationLoader.stored(tables, config.policies(), tracked, now), now)
                .stream()
                .filter(verdict -> verdict.overruledBy() == null
                        && permissions.maySee(resource, verdict.policy())
                        && announced.stream()
                                .noneMatch(finding -> finding.policy().equals(verdict.policy()))
                        && config.accountSettings().enforces(resource.place())
                        && config.policies()
                                .named(verdict.policy())
                                .filter(Policy::acts)
                                .isPresent())
                .flatMap(verdict -> expected(verdict).stream());
        List<Booking> live = new BookingStore(tables).liveOf(resource.key());
        Stream<String> bookings = live.stream()
                .filter(any -> permissions.actor().seesAll() || permissions.mayProtect(resource))
                .sorted(Comparator.comparing(booking -> booking.span().from()))
                .map(booking -> expected(booking, live));
        return Stream.of(
                        bookings,
                        restores,
                        announced.stream()
                                .map(finding -> "Policy " + finding.policy() + ": "
                                        + NextStep.of(tables, config, finding, reader)),
                        later)
                .flatMap(some -> some)
                .toList();
    }

    private String expected(Booking booking, List<Booking> all) {
        boolean upcoming = booking.span().from().isAfter(now);
        String from = Times.sayFor(booking.span().from(), reader);
        String until = Times.sayFor(booking.span().until(), reader);
        if (booking.type() == Booking.Type.STOP) {
            return "A stop was requested by " + booking.by() + (upcoming ? " for " + from : "");
        }
        boolean outlasted =
                all.stream().anyMatch(other -> other.keepsUp(booking.span().until()));
        return upcoming
                ? "It is booked from " + from + " until " + until
                : "It is booked until " + until
                        + (outlasted ? "" : ". After that, its policies can stop it or scale it down again");
    }

    private Optional<String> expected(Verdict verdict) {
        Instant at = verdict.recheckAt();
        return verdict.status() != Status.PENDING || at == null
                ? Optional.empty()
                : Optional.of("Policy " + verdict.policy() + ": If nothing changes, it is due to be "
                        + verdict.action().done() + " after " + Times.sayFor(at, reader)
                        + (tables.pauseOf(verdict.policy()).isPresent() ? ", once the pause has ended" : ""));
    }

    private static ResourceCard.State state(Sleeper sleeper) {
        Usage usage = sleeper.resource().usage();
        if (sleeper.isStartWanted()) {
            return ResourceCard.State.STARTING;
        }
        return switch (usage.power()) {
            case RUNNING -> sleeper.isAsleep() ? ResourceCard.State.SCALED_DOWN : ResourceCard.State.RUNNING;
            case STARTING -> ResourceCard.State.STARTING;
            case STOPPING -> ResourceCard.State.STOPPING;
            case STOPPED -> ResourceCard.State.STOPPED;
            case POWERED_OFF -> ResourceCard.State.POWERED_OFF;
            case UNKNOWN -> ResourceCard.State.UNKNOWN;
            case NONE ->
                sleeper.isAsleep()
                        ? ResourceCard.State.SCALED_DOWN
                        : usage.orphaned() == Truth.TRUE ? ResourceCard.State.UNUSED : ResourceCard.State.PRESENT;
        };
    }
}
