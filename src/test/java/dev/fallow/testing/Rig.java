package dev.fallow.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.audit.AuditLog;
import dev.fallow.cli.Main;
import dev.fallow.config.Configuration;
import dev.fallow.config.DataFolder;
import dev.fallow.daemon.Stages;
import dev.fallow.demo.sandbox.TestSandbox;
import dev.fallow.demo.sandbox.Traffic;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.PretendAzure;
import dev.fallow.demo.sandbox.azure.ResourceGroup;
import dev.fallow.demo.sandbox.slack.PretendSlack;
import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.Installation;
import dev.fallow.health.HeartbeatPinger;
import dev.fallow.model.IdGenerator;
import dev.fallow.model.Times;
import dev.fallow.model.finding.Intent;
import dev.fallow.pipeline.ingest.Ingestor;
import dev.fallow.policy.Glob;
import dev.fallow.policy.parse.PolicyFiles;
import dev.fallow.prometheus.PrometheusPoller;
import dev.fallow.requests.OpenFinding;
import dev.fallow.store.Heartbeat;
import dev.fallow.store.Store;
import dev.fallow.store.table.AuditTable;
import dev.fallow.wire.Bus;
import dev.fallow.wire.Topic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * The daemon's own stages on one thread and a manual clock, with the real SDKs, the sandbox and a real database.
 * Records pass between the stages in their Kafka form. {@code DaemonSlowIT} covers the broker and Quarkus.
 */
public final class Rig implements AutoCloseable {
    private static final Duration STEP = Duration.ofMinutes(5);
    private static final int PARTITIONS = 3;

    static {
        Main.quietLogs();
    }

    private final Path folder = org.assertj.core.util.Files.newTemporaryFolder().toPath();

    // Ahead of real time, since commands go by whichever is later.
    // It is noon on a Monday.
    private volatile Instant now = LocalDate.now(ZoneOffset.UTC)
            .with(TemporalAdjusters.next(DayOfWeek.MONDAY))
            .atTime(12, 0)
            .toInstant(ZoneOffset.UTC);

    private final TestSandbox sandbox = new TestSandbox(this::now, this::now);
    private final Map<String, String> environment = new HashMap<>();
    private final List<Bus.Message> published = new CopyOnWriteArrayList<>();
    private final Queue<String> signals = new ConcurrentLinkedQueue<>();
    private final List<String> mail = new CopyOnWriteArrayList<>();
    private final List<String> mailAsHtml = new CopyOnWriteArrayList<>();
    private final Random ids = new Random(1);
    private final Path configuration = sandbox.writeConfiguration(folder, true);
    private boolean together;
    private boolean brokerIsDown;
    private boolean withMoney;
    private Store store;
    private Stages stages;

    /** People are always at work unless a test says otherwise, so that a delete need not wait for a working day. */
    public Rig() {
        write("policies/hours.yaml", Policies.ALWAYS_AT_WORK);
    }

    public Instant now() {
        return now;
    }

    public Path folder() {
        return folder;
    }

    public TestSandbox sandbox() {
        return sandbox;
    }

    public PretendAzure azure() {
        return sandbox.azure();
    }

    public ResourceGroup group() {
        return azure().group("rg-Work");
    }

    public PretendSlack slack() {
        return sandbox.slack();
    }

    /** Each e-mail as its recipient, its subject and its text. An address that starts with "nobody" is refused. */
    public List<String> mail() {
        return mail;
    }

    public List<String> mailAsHtml() {
        return mailAsHtml;
    }

    public Traffic traffic() {
        return sandbox.traffic();
    }

    public Stages stages() {
        return stages;
    }

    public Store store() {
        return store;
    }

    /** Sets a key of the configuration, such as {@code limits.deletes-per-day}, for the next start. */
    @CanIgnoreReturnValue
    public Rig set(String key, Object value) {
        environment.put("FALLOW_" + key.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"), String.valueOf(value));
        return this;
    }

    /** Sets any variable of the environment, for the next start or command. */
    public void export(String name, String value) {
        environment.put(name, value);
    }

    /** Writes the entries of a policy file's {@code policies} list, and whatever follows them. */
    public void policies(String... entries) {
        write("policies/test.yaml", "policies:\n" + String.join("", entries));
    }

    @CanIgnoreReturnValue
    public Path write(String file, String text) {
        try {
            Files.createDirectories(folder.resolve(file).getParent());
            return Files.writeString(folder.resolve(file), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts on these policies, and makes the first pass. */
    public void start(String... entries) {
        policies(entries);
        restart();
        tick();
    }

    /** Drops all that the stages hold in memory, as a crash would. */
    public void restart() {
        stop();
        Configuration settings = configuration();
        write("data/.keep", "");
        store = new DataFolder(settings).openStore();
        stages = replica();
        stages.installation().open();
        stages.begin(true);
    }

    /** A further daemon on the same store, with the policies that are now in the files. */
    public Stages replica() {
        Configuration settings = configuration();
        return replica(new Installation(
                store,
                new DataFolder(settings).auditLog(store),
                IdGenerator.from(ids),
                this::now,
                ActiveConfiguration.of(
                        PolicyFiles.read(settings.policies()),
                        settings.iacTags(),
                        settings.money(),
                        settings.accountSettings())));
    }

    /** A second set of stages for the same daemon. */
    public Stages replica(Installation installation) {
        Bus bus = new Bus() {
            @Override
            public void publish(List<Bus.Message> messages) {
                if (brokerIsDown) {
                    throw new IllegalStateException("The broker is down");
                }
                published.addAll(messages);
                messages.stream()
                        .filter(message -> message.topic() == Topic.SIGNALS)
                        .map(Bus.Message::value)
                        .forEach(signals::add);
            }

            @Override
            public int partitions(Topic topic) {
                return PARTITIONS;
            }
        };
        return Stages.of(
                configuration(),
                configuration().connect(this::now),
                installation,
                bus,
                (to, subject, text, html) ->
                        !to.startsWith("nobody") && mail.add(to + "\n" + subject + "\n" + text) && mailAsHtml.add(html),
                this::now);
    }

    public Configuration configuration() {
        return Configuration.read(configuration, environment);
    }

    /** From now on actions run side by side, and so in no fixed order. */
    public void useSeveralActuators() {
        together = true;
    }

    /** From now on bills are read and alerts raised, which most tests can do without. */
    public void watchMoney() {
        withMoney = true;
    }

    /** Moves the clock without running any stage. */
    public void skip(Duration time) {
        now = now.plus(time);
    }

    public void run(Duration time) {
        run(time, STEP);
    }

    /** Runs to the next time that the clock, in UTC, shows this. */
    public void runUntil(String time, Duration step) {
        Instant end = now.atOffset(ZoneOffset.UTC).with(LocalTime.parse(time)).toInstant();
        run(Duration.between(now, end.isAfter(now) ? end : end.plus(Duration.ofDays(1))), step);
    }

    public void runUntil(String time) {
        runUntil(time, Duration.ofMinutes(30));
    }

    /** Runs the stages for that long. While a call is in flight, the clock moves in seconds. */
    public void run(Duration time, Duration step) {
        Instant end = now.plus(time);
        while (now.isBefore(end)) {
            boolean calling = store.read(tables -> tables.intents().open()).stream()
                    .map(Intent::work)
                    .filter(Objects::nonNull)
                    .anyMatch(work -> work.call() != null
                            && work.call().at().plusSeconds(40).isAfter(now));
            now = Times.earlier(end, now.plus(calling ? Duration.ofSeconds(4) : step));
            tick();
        }
    }

    /** Steps every stage once. */
    public void tick() {
        observe();
        if (together) {
            actTogether();
        } else {
            act();
        }
        stages.relay().step();
    }

    /** Steps every stage but the actuator. */
    public void observe() {
        stages.policyReloader().step();
        stages.ingestors().forEach(ingestor -> ingestor.eventReader().step());
        stages.ingestors().forEach(Ingestor::readBooked);
        stages.ingestors().forEach(Ingestor::step);
        stages.prometheus().ifPresent(PrometheusPoller::step);
        List<String> records = new ArrayList<>();
        for (String record = signals.poll(); record != null; record = signals.poll()) {
            records.add(record);
        }
        assertThat(stages.evaluator().accept(records)).as("dead letters").isZero();
        stages.evaluator().step();
        stages.wake().step();
        stages.protectionMonitor().step();
        if (withMoney) {
            stages.billReader().step();
            stages.finance().step();
        }
        stages.health().monitor().step();
        stages.health().blindSpots().step();
        stages.health().heartbeat().ifPresent(HeartbeatPinger::step);
        stages.notifier().step();
        stages.webhooks().step((lane, work) -> work.run());
        store.update(tables -> tables.heartbeats().put("rig", new Heartbeat("rig", Instant.now(), now)));
    }

    /** With as many actuators as the daemon has. */
    public void actTogether() {
        Stream.generate(() -> CompletableFuture.runAsync(this::act, task -> new Thread(task).start()))
                .limit(4)
                .toList()
                .forEach(CompletableFuture::join);
    }

    public void act() {
        for (int steps = 0; stages.actuator().step(); steps++) {
            assertThat(steps)
                    .as("steps of an actuator that never comes to rest")
                    .isLessThan(10_000);
        }
    }

    /** Runs without the actuator until an intent is queued, so that a test can change the world under it. */
    public void runUntilQueued() {
        for (int steps = 0; store.read(tables -> tables.intents().open()).isEmpty(); steps++) {
            assertThat(steps).as("steps with no intent").isLessThan(100);
            skip(STEP);
            observe();
        }
    }

    public Outcome fallow(Object... arguments) {
        return Outcome.of(
                environment,
                Stream.concat(Stream.of(arguments), Stream.of("--config", configuration))
                        .toArray());
    }

    public Outcome scan(String... entries) {
        policies(entries);
        return fallow("scan", "--format", "json");
    }

    public List<OpenFinding> findings() {
        return OpenFinding.all(stages.installation());
    }

    public List<OpenFinding> findings(AzureObject thing) {
        return findings().stream()
                .filter(finding -> finding.resource().equalsIgnoreCase(thing.id()))
                .toList();
    }

    public OpenFinding finding(AzureObject thing) {
        assertThat(findings(thing)).as("findings of " + thing.name()).hasSize(1);
        return findings(thing).get(0);
    }

    public List<AuditTable.Row> audit(String event) {
        return AuditLog.rows(store)
                .filter(row -> new Glob(event).matches(row.event()))
                .toList();
    }

    /** The events of a resource's actions, in order. */
    public List<String> actions(AzureObject thing) {
        return audit("action.*").stream()
                .filter(row -> thing.id().equalsIgnoreCase(row.resource()))
                .map(AuditTable.Row::event)
                .toList();
    }

    /** Every request that could have changed the cloud. */
    public List<String> changes() {
        return traffic().matching("^(DELETE|PUT|PATCH) |^POST /subscriptions/(?!.*CostManagement)");
    }

    public void brokerIsDown(boolean down) {
        brokerIsDown = down;
    }

    public void forgetPublished() {
        published.clear();
    }

    public List<Bus.Message> published(Topic topic) {
        return published.stream().filter(message -> message.topic() == topic).toList();
    }

    public void stop() {
        if (stages != null) {
            stages.notifier().close();
            store.close();
        }
    }

    @Override
    public void close() {
        stop();
        sandbox.close();
        org.assertj.core.util.Files.delete(folder.toFile());
    }
}
