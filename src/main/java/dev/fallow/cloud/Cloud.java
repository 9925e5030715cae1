package dev.fallow.cloud;

import dev.fallow.model.ReadProblem;
import dev.fallow.model.Span;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.money.Charge;
import dev.fallow.model.money.PriceList;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.sizing.SizeCatalogue;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One account, read only. */
public interface Cloud {
    String account();

    /** Lists from the cloud's index, which can lag or leave things out. What fails is in the listing's problems. */
    Listing list(Set<Kind> kinds);

    /** Starts to follow the account's changes. The caller keeps what this returns. */
    CloudWatch watch();

    /** Starts a round of direct reads, which may share what they fetch. */
    Reader reader(Purpose purpose);

    /** How many threads may share one of its readers. */
    default int readsAtOnce() {
        return 1;
    }

    default Reader reader() {
        return reader(Purpose.DECISION);
    }

    /**
     * Why a resource is read. No lock, tag or referrer can block a restore, so a read for a restore marks those as
     * unreadable when they fail, and continues.
     */
    enum Purpose {
        /** Everything that affects the resource must be read. */
        DECISION,
        PUT_BACK,
        /** As PUT_BACK, but it also skips the slow lists. */
        START
    }

    /** Fetches each resource's metrics, in as few calls as the cloud allows. */
    Measurements measure(List<Resource> resources, Span span);

    /** Where fewer metrics cost less, a cloud may leave out those that are not named. */
    default Measurements measure(List<Resource> resources, Span span, Set<Metric> wanted) {
        return measure(resources, span);
    }

    /** The mounts of those machines that the cloud's own guest agent reports on. What fails is added to the problems. */
    default List<Signal.Disks> disks(List<Resource> machines, Span span, Collection<ReadProblem> problems) {
        return List.of();
    }

    /**
     * The e-mail address of a person in the cloud's directory. Empty for anything else, such as a service principal.
     *
     * @throws CloudFailure when the directory does not say
     */
    default Optional<String> addressOf(String directoryId) {
        return Optional.empty();
    }

    PriceList prices();

    default SizeCatalogue sizes() {
        return SizeCatalogue.NONE;
    }

    Billing billing();

    /** What affects the saving of an action that has just been confirmed. It never fails. */
    default Aftermath aftermath(Intent intent, Instant now) {
        return Aftermath.NONE;
    }

    /**
     * @param ownStop when the resource's own schedule would have stopped it anyway
     * @param kept the most that the snapshot which was left behind can cost
     */
    record Aftermath(@Nullable Instant ownStop, String keptId, List<Charge> kept) {
        public static final Aftermath NONE = new Aftermath(null, "", List.of());

        public static Aftermath stoppedAnywayAt(Optional<Instant> time) {
            return new Aftermath(time.orElse(null), "", List.of());
        }
    }

    interface Reader {
        /**
         * Reads the resource itself and what refers to it, not an index.
         *
         * @return empty if the cloud says that it does not exist
         * @throws CloudFailure when the cloud does not say
         */
        Optional<Reading> read(Kind kind, String id);

        /**
         * Reads a known resource, and gives what it finds as an observation, or else as gone.
         *
         * @param at a time before the read, so that a slow reply cannot replace newer news
         * @throws CloudFailure when the cloud does not say
         */
        default Signal observe(Resource known, UnaryOperator<Resource> priced, Instant at, Duration goodFor) {
            return read(known.kind(), known.id())
                    .<Signal>map(
                            read -> new Signal.Observation(priced.apply(read.resource()), at, at.plus(goodFor), true))
                    .orElseGet(() -> new Signal.Gone(known.key(), at));
        }

        /** A round that keeps this one's lists of referrers, but reads the resource, its locks and its group anew. */
        default Reader again() {
            return this;
        }
    }

    /**
     * @param definition the resource's saved fields, as JSON and without secrets
     * @param source whatever its own cloud's {@link Changes} needs to plan. It is never stored.
     */
    record Reading(Resource resource, String definition, String source) {}

    /** @param byResource one for the key of each resource that was asked about */
    record Measurements(Map<String, Measurement> byResource) {
        public static Measurements alike(List<Resource> resources, Measurement outcome) {
            return new Measurements(
                    resources.stream().collect(Collectors.toMap(Resource::key, any -> outcome, (one, other) -> one)));
        }

        /** Empty unless the read worked. */
        public Optional<MetricHistory> history(String key) {
            return byResource.get(key) instanceof Measurement.Read read
                    ? Optional.of(read.history())
                    : Optional.empty();
        }

        public List<ReadProblem> problems() {
            return byResource.values().stream()
                    .filter(Measurement.Failed.class::isInstance)
                    .map(failed -> ((Measurement.Failed) failed).problem())
                    .distinct()
                    .sorted(Comparator.comparing(ReadProblem::toString))
                    .toList();
        }
    }
}
