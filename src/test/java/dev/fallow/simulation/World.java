package dev.fallow.simulation;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.cloud.Billing;
import dev.fallow.cloud.Changes;
import dev.fallow.cloud.Changes.Effect;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.CloudEvent;
import dev.fallow.cloud.CloudWatch;
import dev.fallow.cloud.Listing;
import dev.fallow.cloud.Measurement;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.Truth;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.money.Charge;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.PriceList;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.Step;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.ResourceChange;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.testing.TestKinds;
import java.io.Reader;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A small cloud behind Fallow's own ports, with no HTTP so that thousands of runs are affordable. It fails at random,
 * from the seed.
 */
final class World implements Cloud, Changes, PriceList {
    static final String ACCOUNT = "account";

    final List<Piece> pieces;
    double faults;
    boolean hidesProtection;

    /** Every change, with who made it. */
    final List<CloudEvent> log = new ArrayList<>();

    /** How many calls of each sort arrived late. */
    final Map<String, Integer> lateCalls = new TreeMap<>();

    /** Runs while a daemon is frozen between recording a call and the call's arrival. It says whether any time passed. */
    BooleanSupplier onFreeze = () -> false;

    private record LateCall(Instant at, Piece piece, Step step) {}

    private final List<LateCall> onTheirWay = new ArrayList<>();
    private final List<Piece> frozen = new ArrayList<>();

    private final Random dice;
    private final Supplier<Instant> clock;
    private final Runnable mayCrash;
    private final BiConsumer<Piece, Step> onSend;
    private List<Resource> index = List.of();

    /** Runs when a direct read has its answer, which may then take a while to arrive. */
    Consumer<Piece> onRead = piece -> {};

    World(Random dice, Supplier<Instant> clock, Runnable mayCrash, BiConsumer<Piece, Step> onSend) {
        this.dice = dice;
        this.clock = clock;
        this.mayCrash = mayCrash;
        this.onSend = onSend;
        Instant born = clock.get().minus(Duration.ofHours(5));
        pieces = List.of(
                new Piece("idle-a", Kinds.typicalMachine(), "idle", born),
                switch (dice.nextInt(4)) {
                    case 0 -> new Piece("idle-b", Kinds.typicalMachine(), "watch", born);
                    case 1 -> Piece.withNightlyJob("nightly", born.minus(Duration.ofDays(8)));
                    default -> new Piece("idle-b", Kinds.typicalMachine(), "idle", born);
                },
                new Piece("office", Kinds.typicalMachine(), "nights", born),
                new Piece("cluster", TestKinds.AZURE_ML_CLUSTER, "floors", born),
                new Piece("data", TestKinds.AZURE_DISK, "orphans", born),
                new Piece("address", TestKinds.AZURE_PUBLIC_IP, "orphans", born));
    }

    boolean fails() {
        return dice.nextDouble() < faults;
    }

    Piece piece(String id) {
        return pieces.stream()
                .filter(piece -> id.startsWith(piece.id()))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public String account() {
        return ACCOUNT;
    }

    @Override
    public Listing list(Set<Kind> kinds) {
        settle();
        if (fails()) {
            return new Listing(
                    List.of(),
                    List.of(new ReadProblem(ACCOUNT, "everything", "It is down")),
                    List.of(),
                    absent -> Optional.of("It is down"));
        }
        if (Stream.generate(this::fails).limit(2).noneMatch(failed -> failed)) {
            index = pieces.stream()
                    .filter(piece -> piece.exists)
                    .map(piece -> piece.seen(false, hidesProtection, clock.get()))
                    .toList();
        }
        return new Listing(
                index.stream().filter(any -> !fails()).toList(), List.of(), List.of(), absent -> Optional.empty());
    }

    @Override
    public CloudWatch watch() {
        return new WorldWatch(this);
    }

    void note(Piece piece, ResourceChange.Effect effect, ResourceChange.Caller caller, Instant at) {
        log.add(new CloudEvent(piece.id(), "", new ResourceChange(at, effect, caller, false)));
    }

    /** Lands the calls that were held up, if their time has come. */
    void settle() {
        List<LateCall> due = onTheirWay.stream()
                .filter(call -> !call.at().isAfter(clock.get()))
                .sorted(Comparator.comparing(LateCall::at))
                .toList();
        onTheirWay.removeAll(due);
        due.forEach(call -> land(call.piece(), call.step(), Times.later(call.at(), call.piece().changedAt)));
    }

    boolean hasACallOnItsWay(Piece piece) {
        return frozen.contains(piece) || onTheirWay.stream().anyMatch(call -> call.piece() == piece);
    }

    /** As on Azure, what is in use cannot be deleted, and a stop of a stopped machine changes nothing. */
    @CanIgnoreReturnValue
    private boolean land(Piece piece, Step step, Instant at) {
        lateCalls.merge("late " + step.name(), 1, Integer::sum);
        if (step.name().equals("delete") ? piece.exists && !piece.attached : piece.isRunning(at)) {
            apply(piece, step, at);
            piece.stoppedUnheard = true;
        }
        return !piece.attached;
    }

    @Override
    public Reader reader(Purpose purpose) {
        return (kind, id) -> {
            readOrFail();
            Optional<Reading> reading = Optional.of(piece(id))
                    .filter(piece -> piece.exists)
                    .map(piece -> new Reading(piece.seen(true, hidesProtection, clock.get()), "{}", ""));
            onRead.accept(piece(id));
            return reading;
        };
    }

    @Override
    public Measurements measure(List<Resource> resources, Span span) {
        settle();
        if (fails()) {
            return Measurements.alike(
                    resources, new Measurement.Failed(new ReadProblem(ACCOUNT, "metrics", "They are down")));
        }
        // As on Azure, one reply can leave some resources out and give errors for others.
        return new Measurements(resources.stream()
                .filter(any -> !fails())
                .collect(Collectors.toMap(
                        Resource::key,
                        resource -> fails()
                                ? new Measurement.Failed(
                                        new ReadProblem(ACCOUNT, resource.name(), "Its metrics failed"))
                                : new Measurement.Read(history(piece(resource.id()), span)))));
    }

    /** A daemon whose clock is ahead asks for the future too, of which a cloud has no samples. */
    private MetricHistory history(Piece piece, Span span) {
        long first = TimeSeries.slotOf(Times.later(span.from(), piece.createdAt));
        float[] samples =
                new float[(int) Math.max(0, TimeSeries.slotOf(span.until().minusNanos(1)) + 1 - first)];
        for (int i = 0; i < samples.length; i++) {
            Instant slot = TimeSeries.startOf(first + i);
            samples[i] = slot.isAfter(clock.get()) ? Float.NaN : piece.cpu(slot);
        }
        return new MetricHistory(
                Map.of(Metric.CPU, new TimeSeries(first, samples), Metric.NETWORK, new TimeSeries(first, samples)),
                span);
    }

    @Override
    public List<Step> plan(Intent intent, Reading reading, Instant now) {
        String id = intent.subject().id();
        Step last = new Step(
                intent.action().adjusts()
                        ? intent.action() + " " + intent.verdict().plan().target("minimum", -1)
                        : intent.action().toString(),
                id,
                null,
                null);
        return intent.subject().kind() == TestKinds.AZURE_DISK
                ? List.of(new Step("snapshot", id + "/snapshot-" + intent.id(), null, null), last)
                : List.of(last);
    }

    @Override
    public Reply send(Kind kind, Step step) {
        mayCrash.run();
        Piece piece = piece(step.target());
        onSend.accept(piece, step);
        if (fails()) {
            return List.of(
                            new Reply.Throttled(Duration.ofSeconds(30)),
                            new Reply.Refused("No", true),
                            new Reply.Lost("Silence"),
                            new Reply.Running("doomed", Duration.ofSeconds(1)),
                            new Reply.Finished())
                    .get(dice.nextInt(5));
        }
        // Only these two take no precondition, so only they can take effect after the world has moved on.
        if (Set.of("stop", "delete").contains(step.name()) && fails()) {
            if (dice.nextBoolean()) {
                onTheirWay.add(new LateCall(clock.get().plusSeconds(1L + dice.nextInt(1_200)), piece, step));
                return new Reply.Lost("Silence");
            }
            frozen.add(piece);
            boolean late = onFreeze.getAsBoolean();
            frozen.remove(piece);
            if (late) {
                boolean wasUnheard = piece.stoppedUnheard;
                boolean accepted = land(piece, step, clock.get());
                piece.stoppedUnheard = wasUnheard;
                return accepted ? new Reply.Finished() : new Reply.Refused("It is in use", false);
            }
        }
        apply(piece, step, clock.get());
        return fails()
                ? new Reply.Lost("Silence")
                : fails() ? new Reply.Running("sound", Duration.ofSeconds(1)) : new Reply.Finished();
    }

    private void apply(Piece piece, Step step, Instant at) {
        note(
                piece,
                Map.of(
                                "stop",
                                ResourceChange.Effect.STOPPED,
                                "start",
                                ResourceChange.Effect.STARTED,
                                "delete",
                                ResourceChange.Effect.DELETED)
                        .getOrDefault(step.name(), ResourceChange.Effect.CHANGED),
                new ResourceChange.Caller("fallow", ResourceChange.Caller.Type.APPLICATION, Truth.TRUE),
                at);
        piece.stoppedUnheard = false;
        switch (step.name()) {
            case "snapshot" -> piece.snapshotAt = at;
            case "delete" -> piece.exists = false;
            case "stop", "start" -> {
                piece.stoppedByFallow = step.name().equals("stop");
                piece.power(!piece.stoppedByFallow, at);
            }
            default -> piece.floor = floorIn(step);
        }
    }

    static long floorIn(Step step) {
        return Long.parseLong(step.name().substring(step.name().indexOf(' ') + 1));
    }

    @Override
    public Reply poll(String operation) {
        readOrFail();
        return operation.equals("doomed") ? new Reply.Refused("The operation failed", true) : new Reply.Finished();
    }

    @Override
    public Effect effect(Step step, Intent intent) {
        readOrFail();
        Piece piece = piece(step.target());
        boolean reached = switch (step.name()) {
            case "snapshot" ->
                piece.snapshotAt != null
                        && !piece.snapshotAt.isBefore(intent.work().startedAt());
            case "delete" -> !piece.exists;
            case "stop", "start" -> piece.isRunning(clock.get()) == step.name().equals("start");
            default -> piece.floor == floorIn(step);
        };
        return reached ? Effect.REACHED : Effect.ABSENT;
    }

    private void readOrFail() {
        settle();
        if (fails()) {
            throw new CloudFailure("It is down");
        }
    }

    @Override
    public PriceList prices() {
        return this;
    }

    @Override
    public Optional<BigDecimal> current(Charge.Meter meter) {
        return Optional.of(BigDecimal.valueOf(Money.HOURS_IN_A_MONTH));
    }

    @Override
    public Optional<BigDecimal> builtIn(Charge.Meter meter) {
        return Optional.empty();
    }

    @Override
    public String builtInSource() {
        return "";
    }

    @Override
    public List<Step> recreate(Intent deleted) {
        throw new AssertionError("Nobody undid a delete");
    }

    @Override
    public Billing billing() {
        throw new AssertionError("No bill is read");
    }
}
