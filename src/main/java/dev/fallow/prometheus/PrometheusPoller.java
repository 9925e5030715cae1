package dev.fallow.prometheus;

import com.google.common.collect.Iterators;
import dev.fallow.engine.Installation;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.Mount;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.policy.Condition;
import dev.fallow.policy.parse.PolicyReader;
import dev.fallow.store.ServiceFault;
import dev.fallow.store.Store;
import dev.fallow.store.Tables;
import dev.fallow.store.table.KeyValueTable;
import dev.fallow.wire.Bus;
import dev.fallow.wire.Signals;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads every machine's samples from Prometheus, oldest first, and publishes them as signals. */
public final class PrometheusPoller {
    private static final Duration AFTER_A_FAILURE = Duration.ofMinutes(1);

    private static final int SIGNALS_AT_ONCE = 1_000;

    /** @param queries a digest of the label and the queries that were read up to that time */
    private record Progress(String queries, Instant until) {
        static KeyValueTable<Progress> table(Tables tables) {
            return tables.register("prometheus-progress", Progress.class);
        }
    }

    private final Installation installation;
    private final PrometheusApi api;
    private final String queries;
    private final Bus bus;
    private final Duration interval;
    private Instant triedAt = Instant.MIN;
    private boolean failed;

    public PrometheusPoller(Installation installation, PrometheusSettings settings, Bus bus, Duration interval) {
        this.installation = installation;
        this.bus = bus;
        this.interval = interval;
        api = new PrometheusApi(settings);
        queries = PolicyReader.digest(settings.label() + settings.queries());
    }

    /** For a daemon with no Prometheus. Samples that nothing renews would leave their machines unknown. */
    public static void forget(Store store) {
        if (store.read(tables -> Progress.table(tables).get(Tables.ONLY)).isPresent()) {
            store.update(tables -> {
                tables.history().forgetSource(PrometheusHistory.SUFFIX);
                Progress.table(tables).clear();
            });
        }
        ServiceFault.note(store, ServiceFault.Source.PROMETHEUS, "", null);
    }

    public void step() {
        Instant now = installation.now();
        Store store = installation.store();
        // Until every account is listed, the past of its machines would be read and then dropped.
        if (Times.isWithin(failed ? AFTER_A_FAILURE : interval, triedAt, now)
                || store.read(tables -> tables.passes().all()).stream().anyMatch(pass -> pass.finishedAt() == null)) {
            return;
        }
        triedAt = now;
        Optional<Progress> progress =
                store.read(tables -> Progress.table(tables).get(Tables.ONLY));
        if (progress.filter(made -> !made.queries().equals(queries)).isPresent()) {
            forget(store);
        }
        Instant earliest = now.minus(Condition.Idle.PAST);
        Instant from = progress.filter(made -> made.queries().equals(queries))
                .map(made ->
                        Times.later(earliest, Times.earlier(now, made.until()).minus(MetricHistory.OVERLAP)))
                .orElse(earliest);
        Set<String> watchingDisks = new HashSet<>();
        List<Machine> machines = Machine.among(() -> store.resources()
                .filter(tracked -> tracked.goneAt() == null)
                .map(TrackedResource::resource)
                .peek(resource -> {
                    if (installation.config().policies().watchesDisks(resource)) {
                        watchingDisks.add(resource.key());
                    }
                }));
        Set<Machine> known = store.read(tables -> machines.stream()
                .filter(machine ->
                        tables.history().coverage(machine.historyKey()).fetched() != null)
                .collect(Collectors.toCollection(HashSet::new)));
        String failure = null;
        try {
            read(machines, known, watchingDisks, new Span(from, now));
        } catch (CloudFailure e) {
            failure = e.reason();
            if (!failed) {
                publish(known.stream().map(machine -> machine.signal(MetricHistory.notRead(e.reason()), now)));
            }
        }
        failed = failure != null;
        ServiceFault.note(store, ServiceFault.Source.PROMETHEUS, "", failure);
    }

    /** @param known the machines that Prometheus has reported before, for which silence is a gap */
    private void read(List<Machine> machines, Set<Machine> known, Set<String> watchingDisks, Span whole) {
        Instant now = whole.until();
        // A machine that is powered off has no samples, and would otherwise keep the failure of an earlier read.
        Set<Machine> unread = installation
                .store()
                .read(tables -> known.stream()
                        .filter(machine -> !machine.running()
                                && tables.history()
                                                .coverage(machine.historyKey())
                                                .failure()
                                        != null)
                        .collect(Collectors.toSet()));
        for (Span span : Readings.parts(whole, Machine.count(machines))) {
            Readings readings = new Readings(
                    api, span, !watchingDisks.isEmpty() && span.until().isAfter(now.minus(Mount.PAST)));
            List<Signal> signals = new ArrayList<>();
            for (Machine machine : machines) {
                MetricHistory history = readings.of(machine);
                if (!history.series().isEmpty()
                        || (known.contains(machine) && machine.running())
                        || unread.contains(machine)) {
                    known.add(machine);
                    signals.add(machine.signal(history, now));
                }
                readings.disks(machine, now)
                        .filter(any -> watchingDisks.contains(machine.key()))
                        .ifPresent(signals::add);
            }
            publish(signals.stream());
            installation
                    .store()
                    .update(tables -> Progress.table(tables).put(Tables.ONLY, new Progress(queries, span.until())));
        }
    }

    private void publish(Stream<? extends Signal> signals) {
        Iterators.partition(signals.map(Signals::message).iterator(), SIGNALS_AT_ONCE)
                .forEachRemaining(bus::publish);
    }
}
