package dev.fallow.daemon;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.audit.AuditEntry;
import dev.fallow.config.CloudAccounts;
import dev.fallow.config.Configuration;
import dev.fallow.config.ConsoleSettings;
import dev.fallow.config.DataFolder;
import dev.fallow.config.QuarkusSettings;
import dev.fallow.daemon.kafka.EmbeddedBroker;
import dev.fallow.daemon.kafka.Topics;
import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.Installation;
import dev.fallow.model.BadInput;
import dev.fallow.model.IdGenerator;
import dev.fallow.notify.mail.Mail;
import dev.fallow.plan.PlanCache;
import dev.fallow.policy.parse.PolicyFiles;
import dev.fallow.requests.AccessTokens;
import dev.fallow.requests.Sessions;
import dev.fallow.store.Store;
import dev.fallow.web.ConsoleContext;
import dev.fallow.web.DemoControls;
import dev.fallow.wire.Bus;
import dev.fallow.wire.Topic;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The running daemon. It checks all its settings before Quarkus starts, so that a mistake gives a one-line error
 * instead of a failed boot.
 */
public final class Daemon {
    /** Quarkus starts with no way to pass an object in, so the daemon waits here until {@link DaemonBeans} makes it a bean. */
    private static final AtomicReference<@Nullable Daemon> STARTING = new AtomicReference<>();

    private final Configuration configuration;
    private final InstantSource wall;
    private final List<CloudAccounts.Connection> clouds;
    private final Installation installation;
    private final Map<Topic, Integer> partitions;
    private final Deque<AutoCloseable> held = new ArrayDeque<>();
    private final Runnable whenReady;
    private final String node;
    private final boolean onLoopback;
    private final @Nullable DemoControls playground;
    private volatile Map<String, String> kafkaClient = Map.of();
    private volatile boolean closing;

    /** @param link where a person opens the console, which signs in one browser unless people sign in through a provider */
    public record Ready(Daemon daemon, Installation installation, String address, String link) {}

    private Daemon(
            Configuration configuration,
            InstantSource clock,
            InstantSource wall,
            @Nullable DemoControls playground,
            Consumer<Ready> announce)
            throws Exception {
        this.playground = playground;
        this.wall = wall;
        this.configuration = configuration;
        ActiveConfiguration config = ActiveConfiguration.of(
                PolicyFiles.read(configuration.policies()),
                configuration.iacTags(),
                configuration.money(),
                configuration.accountSettings());
        configuration.check();
        DataFolder folder = new DataFolder(configuration);
        held.push(folder.lock());
        folder.requireNothingLeftBehind();
        node = folder.nodeName();
        int port = freePort(configuration.listen(), configuration.port());
        configuration.agentListener().ifPresent(tls -> freePort(tls.listen(), tls.port()));
        configuration.metricsListener().ifPresent(metrics -> freePort(metrics.getHost(), metrics.getPort()));
        onLoopback = InetAddress.getByName(configuration.listen()).isLoopbackAddress();
        FutureTask<Map<Topic, Integer>> kafka = new FutureTask<>(() -> connectKafka(folder));
        new Thread(kafka, "kafka-start").start();
        Store store;
        try {
            clouds = configuration.connect(wall);
            store = folder.openStore();
            installation = new Installation(
                    store, folder.auditLog(store), IdGenerator.from(new SecureRandom()), clock, config);
            installation.open();
            partitions = kafka.get();
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw e;
        }
        held.push(store);
        if (configuration.postgres().isEmpty()) {
            // This process holds the folder's lock, so the process that held these leases is dead.
            store.update(tables -> tables.intents().releaseAll());
        }
        configuration.smtp().ifPresent(SmtpMail::configure);
        System.setProperty("quarkus.http.host", configuration.listen());
        System.setProperty("quarkus.http.port", String.valueOf(port));
        String address = "http://" + HostAndPort.fromParts(configuration.listen(), port);
        String link = openConsole(address);
        whenReady = () -> announce.accept(new Ready(this, installation, address, link));
    }

    /**
     * Serves until the process is told to stop.
     *
     * @param playground null except in the demo
     */
    public static void run(
            Configuration configuration,
            InstantSource clock,
            InstantSource wall,
            @Nullable DemoControls playground,
            Consumer<Ready> announce)
            throws Exception {
        STARTING.set(new Daemon(configuration, clock, wall, playground, announce));
        Quarkus.run(Serving.class);
    }

    /** Closes the resource after the store and the broker, however the daemon is stopped. */
    public void closeLast(AutoCloseable resource) {
        held.addLast(resource);
    }

    public boolean isClosing() {
        return closing;
    }

    public static void stop() {
        Quarkus.asyncExit();
    }

    /** It can be taken once. */
    static Daemon takeStarting() {
        return requireNonNull(STARTING.getAndSet(null));
    }

    Stages stages(Bus bus, Mail mail) {
        return Stages.of(configuration, clouds, installation, bus, mail, wall);
    }

    InstantSource wall() {
        return wall;
    }

    /** The settings with which a client reaches this daemon's Kafka. */
    Map<String, String> kafka() {
        return kafkaClient;
    }

    String node() {
        return node;
    }

    ConsoleContext site() {
        ConsoleSettings console = configuration.console();
        return new ConsoleContext(
                installation,
                wall,
                new ConsoleContext.Access(
                        console.url(),
                        onLoopback,
                        Optional.ofNullable(console.provider())
                                .map(ConsoleSettings.Provider::groups)
                                .orElse(null)),
                new DataFolder(configuration).witnessFile(),
                new PlanCache(installation, configuration.limits(), wall),
                playground);
    }

    /** The link works once and briefly, because a service manager keeps what is printed in its journal. */
    private String openConsole(String address) {
        ConsoleSettings console = configuration.console();
        String url = requireNonNullElse(console.url(), address.replace("//0.0.0.0:", "//127.0.0.1:"));
        ConsoleSettings.Provider provider = console.provider();
        Optional.ofNullable(provider).ifPresent(oidc -> oidc.configureQuarkus(url.startsWith("https:")));
        return installation.write(tx -> {
            AccessTokens tokens = new AccessTokens(tx.tables(), tx.audit(), tx.now());
            // Release 0.1.0 printed a token, which a journal may still hold.
            tokens.remove(token -> token.issuedBy().equals("daemon " + node));
            Sessions sessions = new Sessions(tx.tables(), wall.instant());
            sessions.announce(url, provider != null);
            return provider != null ? url : tokens.link(sessions, System.getProperty("user.name"), AuditEntry.FALLOW);
        });
    }

    Configuration configuration() {
        return configuration;
    }

    public int partitions(Topic topic) {
        return requireNonNull(partitions.get(topic));
    }

    void close() throws Exception {
        closing = true;
        while (!held.isEmpty()) {
            held.pop().close();
        }
    }

    private Map<Topic, Integer> connectKafka(DataFolder folder) throws Exception {
        Map<String, String> settings = configuration.kafka().orElse(null);
        if (settings == null) {
            EmbeddedBroker broker = new EmbeddedBroker(folder.kafka());
            held.push(broker);
            settings = broker.clientSettings();
            // With a fixed name, a restarted daemon gets its partitions back at once instead of after the session
            // timeout.
            QuarkusSettings.set("kafka.", Map.of("group.instance.id", node, "compression.type", "lz4"));
        }
        QuarkusSettings.set("kafka.", settings);
        kafkaClient = settings;
        return Topics.ensure(settings);
    }

    @CanIgnoreReturnValue
    public static int freePort(String host, int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getByName(host))) {
            return probe.getLocalPort();
        } catch (IOException e) {
            throw new BadInput(
                    "Cannot listen on " + host + ":" + port + ": " + e.getMessage() + ". Change 'listen' or 'port'.");
        }
    }

    @Singleton
    @Unremovable
    public static final class Serving implements QuarkusApplication {
        private final Daemon daemon;

        Serving(Daemon daemon) {
            this.daemon = daemon;
        }

        @Override
        public int run(String... arguments) {
            daemon.whenReady.run();
            Quarkus.waitForExit();
            return 0;
        }
    }
}
