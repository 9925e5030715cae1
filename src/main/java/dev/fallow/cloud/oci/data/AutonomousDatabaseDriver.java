package dev.fallow.cloud.oci.data;

import dev.fallow.cloud.JsonDocument;
import dev.fallow.cloud.Operations;
import dev.fallow.cloud.oci.LifecycleStates;
import dev.fallow.cloud.oci.OciCall;
import dev.fallow.cloud.oci.OciDraft;
import dev.fallow.cloud.oci.OciDriver;
import dev.fallow.cloud.oci.OciInventory;
import dev.fallow.cloud.oci.PlanInput;
import dev.fallow.cloud.oci.billing.PriceTable;
import dev.fallow.cloud.oci.client.Grant;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.client.Service;
import dev.fallow.cloud.oci.metrics.OciMetric;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.ServiceMetrics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Stopping an Autonomous Database ends its CPU charges. Its storage bills on, and is not priced. */
public final class AutonomousDatabaseDriver implements OciDriver {
    static final Service DATABASE = new Service("DATABASE", "database", "", "/20160918");

    private static final OciType TYPE = new OciType(
                    DATABASE, "autonomousDatabases", "autonomousdatabase", "inspect autonomous-databases")
            .with(OciType.Quirk.OPTIONAL);
    private static final OciCall STOP = OciCall.power("stop", "/actions/stop", PowerState.STOPPED);
    private static final OciCall START = OciCall.power("start", "/actions/start", PowerState.RUNNING);
    private static final String NAMESPACE = "oci_autonomous_database";

    /** OCI answers a name that it does not know with no samples, and this name is unverified. So no samples means unknown. */
    private static final Metric SESSIONS = new Metric("sessions", "sessions", "", Metric.ANY, false, false);

    @Override
    public Kind.Builder declare() {
        return Kind.named("oci.autonomous-database", "Autonomous Database")
                .traits(Kind.Trait.POWERED, Kind.Trait.BILL_DIFFERS)
                .facts(
                        STATE,
                        POWER,
                        Fact.text("workload", "Such as `OLTP` or `DW`"),
                        Fact.integer("cores", "Its ECPUs, or the virtual CPUs of its OCPUs"),
                        Fact.flag("free", "Whether it is Always Free"))
                .sizedBy("workload", "cores")
                .ignoredBySchedules(SESSIONS, ServiceMetrics.LOGINS);
    }

    /** It is not known whether Oracle's own sessions count, so any session is taken for use. */
    @Override
    public List<OciMetric> metrics() {
        return List.of(
                new OciMetric(Metric.CPU, OciMetric.Aggregation.MEAN, NAMESPACE, "CpuUtilization"),
                new OciMetric(SESSIONS, OciMetric.Aggregation.MAX, NAMESPACE, "Sessions"),
                new OciMetric(ServiceMetrics.LOGINS, OciMetric.Aggregation.PER_MINUTE, NAMESPACE, "CurrentLogons"));
    }

    @Override
    public Operations<PlanInput, Grant> operations() {
        return new Operations<PlanInput, Grant>()
                .stops(
                        List.of(Grant.manage("autonomous-databases", "AUTONOMOUS_DATABASE_UPDATE")),
                        STOP.alone(),
                        START.alone());
    }

    @Override
    public List<OciCall> calls() {
        return List.of(STOP, START);
    }

    @Override
    public List<String> savedFields() {
        return List.of("/dbWorkload", "/computeModel", "/computeCount", "/cpuCoreCount");
    }

    @Override
    public List<OciType> types() {
        return List.of(TYPE);
    }

    /** A standby follows its primary, and has no power state of its own. */
    @Override
    public boolean accepts(OciDocument database) {
        return !database.state().equals("STANDBY");
    }

    @Override
    public void describe(OciDocument database, OciInventory inventory, OciDraft draft) {
        PowerState power = LifecycleStates.power(database);
        boolean ecpus = database.text("/computeModel").equals("ECPU");
        double count = database.at("/computeCount")
                .asDouble(database.at("/cpuCoreCount").asDouble());
        draft.power(power);
        draft.factIfGiven("workload", database.text("/dbWorkload"));
        if (count > 0) {
            draft.fact("cores", (long) Math.ceil(ecpus ? count : 2 * count));
        }
        draft.fact("free", isFree(database));
        whyNotToStop(database).ifPresent(why -> draft.caution(Caution.Type.FUTILE, why));
        draft.caution(Caution.Type.LOSS, "Open sessions, and transactions that have not been committed", Action.STOP);
        if (ecpus && !database.has("/resourcePoolLeaderId")) {
            boolean ownLicence = database.text("/licenseModel").equals("BRING_YOUR_OWN_LICENSE");
            Optional.ofNullable(Map.of("DW", ownLicence ? "B95703" : "B95701", "OLTP", ownLicence ? "B95704" : "B95702")
                            .get(database.text("/dbWorkload")))
                    .ifPresent(part -> draft.charges(PriceTable.hourly(part, power == PowerState.STOPPED ? 0 : count)));
        }
    }

    private static boolean isFree(OciDocument database) {
        return database.at("/isFreeTier").asBoolean() || database.isAlwaysFree();
    }

    private static Optional<String> whyNotToStop(OciDocument database) {
        if (isFree(database)) {
            return Optional.of(
                    "It is Always Free, and Oracle deletes such a database once it has been stopped for long");
        }
        if (database.has("/resourcePoolLeaderId")
                || database.at("/resourcePoolSummary/poolSize").asInt() > 0) {
            return Optional.of("It is in an elastic pool, whose leader pays whether or not it runs");
        }
        if (database.has("/role")
                || database.has("/peerDbIds")
                || Stream.of("/isDataGuardEnabled", "/isLocalDataGuardEnabled", "/isRemoteDataGuardEnabled")
                        .anyMatch(flag -> database.at(flag).asBoolean())) {
            return Optional.of("It is a part of a Data Guard pair");
        }
        if (database.at("/isDedicated").asBoolean()) {
            return Optional.of("It is on dedicated infrastructure, which bills whether or not it runs");
        }
        // OCI can list every day of the week with no time in it.
        return Optional.of("It has its own start and stop schedule in OCI")
                .filter(any -> database.at("/scheduledOperations")
                        .valueStream()
                        .anyMatch(day -> JsonDocument.isSet(day.path("scheduledStartTime"))
                                || JsonDocument.isSet(day.path("scheduledStopTime"))));
    }
}
