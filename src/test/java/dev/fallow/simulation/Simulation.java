package dev.fallow.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Range;
import com.google.common.io.ByteSource;
import com.google.common.reflect.Reflection;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.audit.AuditLog;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.CloudEvent;
import dev.fallow.cloud.Measurement;
import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.Installation;
import dev.fallow.model.BadInput;
import dev.fallow.model.IdGenerator;
import dev.fallow.model.Times;
import dev.fallow.model.Truth;
import dev.fallow.model.finding.Address;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.Limits;
import dev.fallow.model.money.CurrencySettings;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.ResourceChange;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.notify.mail.Mail;
import dev.fallow.pipeline.evaluate.Evaluator;
import dev.fallow.pipeline.wake.WakeStages;
import dev.fallow.policy.Environment;
import dev.fallow.policy.parse.PolicyFiles;
import dev.fallow.policy.parse.yaml.YamlFile;
import dev.fallow.requests.Actor;
import dev.fallow.requests.Requests;
import dev.fallow.rules.AccountSettings;
import dev.fallow.rules.OwnerResolver;
import dev.fallow.store.Store;
import dev.fallow.store.Tables;
import dev.fallow.testing.TestKinds;
import dev.fallow.wire.Bus;
import dev.fallow.wire.ProxySettings;
import dev.fallow.wire.Signals;
import dev.fallow.wire.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;

/** Two daemons' real stages and their store on one thread, through two weeks of owners' changes, events, faults and crashes, all from one seed. */
final class Simulation {
    /** A Monday. */
    static final Instant START = Instant.parse("2027-01-04T16:00:00Z");

    /** A safeguard to disable, to show that the checks then fail. */
    enum Sabotage {
        NONE,
        FRESH_CHECK,
        GUARD,
        LIMIT
    }

    /** An error, so that no stage catches it. */
    private static final class Crash extends Error {}

    private static final String POLICIES = """
schedules:
  office: {zone: UTC, open: Mon-Fri 07:00-19:00}
  working-hours: {zone: UTC, open: Daily 00:00-24:00}
policies:
  - {name: idle, kinds: azure.vm, scope: {tags: {policy: idle}}, when: {idle: {for: 2h}}, action: stop, grace: 30m, mode: enforce}
  - {name: watch, kinds: azure.vm, scope: {tags: {policy: watch}}, when: {idle: {for: 2h}}, action: stop}
  - {name: learned, kinds: azure.vm, scope: {tags: {policy: learned}}, when: {idle: {for: 2h}}, action: stop, restore: before-work, grace: 30m, mode: enforce}
  - {name: nights, kinds: azure.vm, scope: {tags: {policy: nights}}, when: {outside: office}, action: stop, mode: enforce}
  - {name: floors, kinds: azure.ml-cluster, scope: all, when: {outside: office}, action: {scale: {to: 0}}, mode: enforce}
  - {name: orphans, kinds: [azure.disk, azure.public-ip], scope: all, when: {orphaned: {for: 2h}}, action: delete, grace: 30m, mode: enforce, notify: {channel: platform@example.com}}
""";
    private static final ActiveConfiguration CONFIGURATION = ActiveConfiguration.of(
            new PolicyFiles(
                    Path.of("policies.yaml"),
                    List.of(new YamlFile(
                            Path.of("policies.yaml"),
                            ByteSource.wrap((POLICIES + Bookers.ENVIRONMENT).getBytes(UTF_8))))),
            Map.of(),
            CurrencySettings.NONE,
            new AccountSettings(
                    Map.of(World.ACCOUNT, new AccountSettings.Account(true, Set.of(), null)),
                    Set.of(Address.MAIL),
                    Address.parse("ops@example.com"),
                    List.of(),
                    List.of(),
                    new OwnerResolver(List.of(), Map.of(), "", Map.of())));
    private static final AuditLog AUDIT = new AuditLog("a key of more than thirty-two characters");

    private static final ResourceChange.Caller OWNER =
            new ResourceChange.Caller("owner@example.com", ResourceChange.Caller.Type.PERSON, Truth.FALSE);

    private final Set<Piece> wasFrozen = new LinkedHashSet<>();
    private final Store store;
    private final Random dice;
    private final Sabotage sabotage;
    private final World world;
    private final Promises promises;
    private final Bookers bookers;
    private final List<String> signals = new ArrayList<>();
    private final List<String> delivered = new ArrayList<>();
    private Instant now = START;
    private long crashPoints;
    private long crashAt = -1;

    /** How far ahead of the true time Fallow's clock is. */
    private Duration clockError = Duration.ZERO;

    private final Replica[] replicas = new Replica[2];

    /** Which of them holds the jobs that only one does. */
    private int leader;

    /** The one that is frozen in the middle of a call, or -1. */
    private int frozen = -1;

    /** How many of the world's changes have been pushed as events. */
    private int pushed;

    Simulation(Store store, long seed, Sabotage sabotage) {
        this.store = store;
        this.sabotage = sabotage;
        dice = new Random(new SplittableRandom(seed).nextLong());
        bookers = new Bookers(dice);
        promises = new Promises(store, bookers);
        world = new World(dice, () -> now, this::mayCrash, (piece, step) -> promises.sent(piece, step, now));
        world.hidesProtection = sabotage == Sabotage.GUARD;
        boot(0, true);
        boot(1, false);
    }

    /** @return how many calls of each sort the cloud saw */
    Map<String, Integer> runTwoWeeks() {
        world.faults = 0.15 * dice.nextDouble();
        while (now.isBefore(START.plus(Duration.ofDays(14)))) {
            int roll = dice.nextInt(100);
            Instant before = now;
            // Polls come in runs, with the daemon down for hours or days between them.
            pass(Duration.ofMinutes(
                    roll < 35 ? 5 : roll < 75 ? 35 : roll < 87 ? 65 + dice.nextInt(120) : 600L + dice.nextInt(3_600)));
            store.read(tables -> tables.latestWrite().get(Tables.ONLY))
                    .filter(wrong -> Times.isAhead(wrong, before) && !Times.isAhead(wrong, now))
                    .ifPresent(wrong -> promises.unrepairedClockError =
                            promises.unrepairedClockError.plus(Duration.between(before, wrong)));
            crashAt = world.fails() ? crashPoints + 1 + dice.nextInt(30) : -1;
            if (world.fails() && dice.nextInt(3) == 0) {
                pollWithTheClockAhead();
            }
            leader = world.fails() ? 1 - leader : leader;
            tick(true);
        }
        calmDown();
        promises.calls.putAll(world.lateCalls);
        return promises.calls;
    }

    /**
     * Runs an evening and a morning with no fault but this one crash.
     *
     * @return whether the run reached the crash point
     */
    boolean runWithACrashAt(long point) {
        crashAt = crashPoints + point;
        for (int step = 0; step < 8; step++) {
            tick(false);
            now = now.plus(Duration.ofMinutes(35));
        }
        calmDown();
        assertThat(promises.calls).containsKeys("idle stop", "nights start", "floors put-back", "orphans delete");
        return crashPoints >= crashAt;
    }

    /** The daemon's SteadyClock blocks actions while the clock is ahead, so this tests only what gets stored. */
    private void pollWithTheClockAhead() {
        clockError = Duration.ofHours(1L + dice.nextInt(72));
        run(leader, replica -> {
            replica.ingestor().step();
            replica.evaluator().accept(signals);
            signals.clear();
            replica.evaluator().step();
        });
        clockError = Duration.ZERO;
        // Those that are still on their way would be dead letters.
        signals.removeIf(record -> Times.isAhead(Signals.read(record).at(), now));
        now = now.plusSeconds(10);
    }

    /** The owner acts while the answer to a fresh check is on its way. */
    private void slowRead(Piece piece) {
        if (world.fails() && dice.nextBoolean()) {
            now = now.plusSeconds(1);
            whim(piece);
            now = now.plusSeconds(45);
        }
    }

    private void calmDown() {
        world.faults = 0;
        now = bookers.quietFrom(now);
        world.pieces.forEach(piece -> piece.tagsUnreadable = false);
        do {
            now = now.plus(Duration.ofHours(1));
        } while (!Promises.isOfficeOpen(now) || !Promises.isOfficeOpen(now.plus(Duration.ofHours(4))));
        for (int step = 0; step < 5; step++) {
            tick(false);
            now = now.plus(Duration.ofMinutes(35));
        }
        long point = crashAt;
        crashAt = -1;
        if (promises.paused) {
            ask(requests -> requests.resume(null));
            promises.paused = false;
        }
        for (String policy : List.of("idle", "learned", "nights", "floors", "orphans")) {
            ask(requests -> requests.resume(policy));
        }
        long reached = crashPoints;
        for (int step = 0; step < 2; step++) {
            tick(false);
            now = now.plus(Duration.ofMinutes(15));
        }
        promises.atTheEnd(world, replicas[0].installation());
        crashAt = point;
        crashPoints = reached;
    }

    /** Owners act at any moment of the time that passes. */
    private void pass(Duration time) {
        Instant end = now.plus(time);
        for (int whims = time.toHours() > 3 ? 3 : dice.nextInt(2); whims > 0; whims--) {
            now = now.plusSeconds(1L + dice.nextLong(Duration.between(now, end).toSeconds() / 2));
            whim(world.pieces.get(dice.nextInt(world.pieces.size())));
        }
        now = end;
    }

    private void tick(boolean withWhims) {
        world.settle();
        if (withWhims) {
            push();
        }
        run(leader, replica -> {
            replica.ingestor().eventReader().step();
            replica.ingestor().step();
        });
        run(either(), replica -> deliver(replica.evaluator()));
        run(leader, replica -> replica.evaluator().step());
        run(
                either(),
                replica -> WakeStages.of(replica.installation(), ProxySettings.of(Map.of()))
                        .step());
        run(1 - leader, replica -> replica.notifier().step());
        // The worst moment for an owner to act is after the decision, and before the call.
        for (Intent intent : store.read(tables -> tables.intents().open())) {
            if (withWhims && dice.nextInt(4) == 0) {
                now = now.plusSeconds(1);
                whim(world.piece(intent.subject().id()));
                now = now.plus(Duration.ofMinutes(dice.nextInt(12)));
            }
        }
        int acting = either();
        world.onRead = withWhims ? this::slowRead : piece -> {};
        world.onFreeze = () -> freeze(acting);
        run(acting, this::act);
        world.onRead = piece -> {};
        run(either(), replica -> replica.relay().step());
        assertThat(store.<List<Intent>>read(tables -> tables.intents().open()))
                .noneMatch(intent -> intent.note().contains("internal fault"));
    }

    /** Kafka gives a record again after a crash, and here also out of order, late, or once more from long ago. */
    private void deliver(Evaluator evaluator) {
        if (world.fails()) {
            Collections.shuffle(signals, dice);
        }
        if (world.fails() && !delivered.isEmpty()) {
            signals.add(delivered.get(dice.nextInt(delivered.size())));
        }
        List<String> batch = signals.subList(0, world.fails() ? signals.size() / 2 : signals.size());
        assertThat(evaluator.accept(batch)).as("dead letters").isZero();
        delivered.addAll(batch);
        batch.clear();
    }

    private int either() {
        return dice.nextInt(2);
    }

    private void act(Replica replica) {
        while (replica.actuator().step()) {
            now = now.plusMillis(1);
        }
    }

    private void run(int replica, Consumer<Replica> work) {
        try {
            work.accept(replicas[replica]);
        } catch (Crash crash) {
            clockError = Duration.ZERO;
            world.onRead = piece -> {};
            // The reply to a late call can be lost with the daemon that was about to record it.
            world.pieces.stream()
                    .filter(piece -> piece.stoppedByFallow && wasFrozen.contains(piece))
                    .forEach(piece -> piece.stoppedUnheard = true);
            boot(replica, false);
        }
        if (frozen < 0) {
            wasFrozen.clear();
        }
    }

    /** One daemon stands still past its lease with a call about to go out, while the other takes over and owners carry on. */
    private boolean freeze(int replica) {
        if (frozen >= 0) {
            return false;
        }
        frozen = replica;
        world.pieces.stream().filter(world::hasACallOnItsWay).forEach(wasFrozen::add);
        for (int rounds = 1 + dice.nextInt(5); rounds > 0; rounds--) {
            pass(Duration.ofSeconds(35L + dice.nextInt(200)));
            run(1 - replica, other -> {
                other.ingestor().step();
                deliver(other.evaluator());
                other.evaluator().step();
                act(other);
            });
        }
        frozen = -1;
        return true;
    }

    /** Events reach either daemon, some twice, some never, and some are forged. */
    private void push() {
        List<CloudEvent> events = new ArrayList<>(world.log.subList(pushed, world.log.size()));
        pushed = world.log.size();
        events.removeIf(any -> dice.nextInt(3) == 0);
        if (world.fails() && !world.log.isEmpty()) {
            events.add(world.log.get(dice.nextInt(world.log.size())));
            events.add(new CloudEvent(
                    world.pieces.get(dice.nextInt(world.pieces.size())).id(),
                    "",
                    new ResourceChange(
                            now,
                            dice.nextBoolean() ? ResourceChange.Effect.STOPPED : ResourceChange.Effect.STARTED,
                            OWNER,
                            true)));
        }
        Collections.shuffle(events, dice);
        events.forEach(event -> replicas[either()].take(new CloudEvent(
                event.subject(),
                "",
                new ResourceChange(
                        event.change().at(),
                        event.change().effect(),
                        event.change().caller(),
                        true))));
    }

    private void whim(Piece piece) {
        world.settle();
        boolean wasRunning = piece.isRunning(now);
        Resource before = piece.seen(true, false, now);
        change(piece);
        if (!before.equals(piece.seen(true, false, now))) {
            world.note(
                    piece,
                    wasRunning == piece.isRunning(now)
                            ? ResourceChange.Effect.CHANGED
                            : wasRunning ? ResourceChange.Effect.STOPPED : ResourceChange.Effect.STARTED,
                    OWNER,
                    now);
        }
    }

    private void change(Piece piece) {
        int roll = dice.nextInt(100);
        long point = crashAt;
        crashAt = -1;
        if (roll < 8) {
            piece.kept = !piece.kept && roll < 5;
        } else if (roll < 13) {
            piece.locked = !piece.locked && roll < 11;
        } else if (roll < 17) {
            piece.tagsUnreadable = !piece.tagsUnreadable && roll < 15;
        } else if (roll < 23) {
            Instant until = now.plus(Duration.ofHours(1L + dice.nextInt(20)));
            if (ask(requests -> requests.snooze(piece.id(), null, until, ""))) {
                piece.snoozedUntil = Times.later(until, piece.snoozedUntil);
            }
        } else if (roll < 26 || (promises.paused && roll < 50)) {
            promises.paused = !promises.paused;
            ask(requests -> promises.paused ? requests.pause(null, "") : requests.resume(null));
        } else if (roll >= 85 && Environment.canSleep(piece.kind)) {
            bookers.whim(replicas[0].installation(), world.pieces, piece, now);
        } else if (piece.kind == Kinds.typicalMachine()) {
            use(piece, roll);
        } else if (piece.kind == TestKinds.AZURE_ML_CLUSTER) {
            piece.floor = 1L + dice.nextInt(5);
            piece.ownersFloor = piece.floor;
        } else if (piece.exists) {
            piece.attached = !piece.attached && roll < 70;
            piece.changedAt = now;
        }
        crashAt = point;
    }

    private void use(Piece machine, int roll) {
        Instant next = TimeSeries.startOf(TimeSeries.slotOf(now) + 1);
        if (!machine.isRunning(now)) {
            if (roll < 40) {
                bookers.whim(replicas[0].installation(), world.pieces, machine, now);
            } else {
                machine.power(true, now);
                machine.stoppedByFallow = false;
            }
        } else if (roll < 45) {
            machine.noMetrics.add(Range.closedOpen(next, next.plus(Duration.ofMinutes(5L + 5L * dice.nextInt(30)))));
        }
        // While a call is out, or a start is owed, an owner's stop cannot be told from Fallow's own.
        else if (roll < 52
                && !world.hasACallOnItsWay(machine)
                && store.read(tables -> tables.restores().get(machine.id()).isEmpty()
                        && tables.intents().openOn(machine.id()).isEmpty()
                        && tables.intents().startedOn(machine.id(), 1).stream()
                                .allMatch(stop -> stop.acceptedAt().isEmpty()))) {
            machine.power(false, now);
            machine.stoppedByFallow = false;

        } else {
            machine.work.add(Range.closedOpen(next, next.plus(Duration.ofMinutes(10L + 5L * dice.nextInt(40)))));
        }
    }

    /** @return whether it was granted */
    @CanIgnoreReturnValue
    private boolean ask(Function<Requests, String> request) {
        try {
            replicas[0].installation().write(tx -> request.apply(new Requests(tx, Actor.operator("owner"))));
            return true;
        } catch (BadInput refused) {
            return false;
        }
    }

    /** The clock is read at the start of each transaction, so a crash there falls between any two commits. */
    private Instant readClock() {
        mayCrash();
        return now.plus(clockError);
    }

    private void mayCrash() {
        if (++crashPoints == crashAt) {
            throw new Crash();
        }
    }

    private void boot(int replica, boolean alone) {
        Bus bus = new Bus() {
            @Override
            public void publish(List<Bus.Message> messages) {
                mayCrash();
                messages.stream()
                        .filter(message -> message.topic() == Topic.SIGNALS)
                        .forEach(message -> signals.add(message.value()));
            }

            @Override
            public int partitions(Topic topic) {
                return 2;
            }
        };
        Mail mail = (to, subject, text, html) -> {
            if (world.fails()) {
                throw new IllegalStateException("The mail server is down");
            }
            promises.told(text, now);
            mayCrash();
            return true;
        };
        replicas[replica] = Replica.of(
                new Installation(store, AUDIT, IdGenerator.from(dice), this::readClock, CONFIGURATION),
                world,
                sabotage == Sabotage.FRESH_CHECK ? remembered() : world,
                bus,
                mail,
                sabotage == Sabotage.LIMIT ? new Limits(99, 99, 99) : Promises.LIMITS,
                () -> now);
        replicas[replica].begin(alone);
    }

    /** A cloud that answers the fresh check with what the store already holds. */
    private Cloud remembered() {
        return Reflection.newProxy(Cloud.class, (proxy, method, arguments) -> switch (method.getName()) {
            case "reader" ->
                (Cloud.Reader)
                        (kind, id) -> store.read(tables -> tables.resources().get(id))
                                .map(tracked -> new Cloud.Reading(tracked.resource(), "{}", ""));
            case "measure" ->
                Cloud.Measurements.alike(
                        world.pieces.stream()
                                .map(piece -> piece.seen(true, false, now))
                                .toList(),
                        new Measurement.NotOffered());
            default -> method.invoke(world, arguments);
        });
    }
}
