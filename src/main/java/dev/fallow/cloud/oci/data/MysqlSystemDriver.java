package dev.fallow.cloud.oci.data;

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
import dev.fallow.cloud.oci.compute.Shape;
import dev.fallow.cloud.oci.metrics.OciMetric;
import dev.fallow.model.money.Charge;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.wire.Json;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A stopped MySQL system bills only for its storage and backups. */
public final class MysqlSystemDriver implements OciDriver {
    private static final Service MYSQL = new Service("MYSQL", "mysql", ".ocp", "/20190415");

    /** Its list leaves out replication channels. */
    private static final OciType TYPE = new OciType(MYSQL, "mysqlDbSystems", "mysqldbsystem", "read mysql-instances")
            .at("dbSystems")
            .with(OciType.Quirk.OPTIONAL, OciType.Quirk.SUMMARISED);

    private static final OciCall STOP = OciCall.power("stop", "/actions/stop", PowerState.STOPPED);
    private static final OciCall START = OciCall.power("start", "/actions/start", PowerState.RUNNING);
    private static final String NAMESPACE = "oci_mysql_database";
    private static final Pattern ECPUS = Pattern.compile("MySQL\\.(\\d{1,4})");
    private static final Pattern OCPUS = Pattern.compile("MySQL\\.VM\\.Standard\\.E([34])\\.(\\d{1,4})\\.(\\d{1,5})GB");
    private static final int COPIES_WHEN_HIGHLY_AVAILABLE = 3;

    /** The service's own agent keeps a few connections open. How many is not documented, so the level is low. */
    private static final Metric CONNECTIONS = new Metric("connections", "connections", "", 5, false, false);

    private static final Metric ACTIVE = new Metric("active-connections", "active connections", "", 3, true, false);

    @Override
    public Kind.Builder declare() {
        return Kind.named("oci.mysql-system", "MySQL DB system")
                .traits(Kind.Trait.POWERED, Kind.Trait.BILL_DIFFERS)
                .facts(
                        STATE,
                        POWER,
                        Fact.text("shape", "Such as `MySQL.4`"),
                        Shape.CORES_FACT,
                        Fact.flag("highlyAvailable", "Whether it runs three copies"))
                .sizedBy("shape", "highlyAvailable")
                .ignoredBySchedules(CONNECTIONS);
    }

    @Override
    public List<OciMetric> metrics() {
        return List.of(
                new OciMetric(Metric.CPU, OciMetric.Aggregation.MEAN, NAMESPACE, "CPUUtilization"),
                new OciMetric(CONNECTIONS, OciMetric.Aggregation.MAX, NAMESPACE, "CurrentConnections"),
                new OciMetric(ACTIVE, OciMetric.Aggregation.MAX, NAMESPACE, "ActiveConnections"));
    }

    /** A fast shutdown writes out what is committed. An immediate one would leave that to crash recovery. */
    @Override
    public Operations<PlanInput, Grant> operations() {
        return new Operations<PlanInput, Grant>()
                .stops(
                        List.of(Grant.manage("mysql-instances", "MYSQL_INSTANCE_STOP", "MYSQL_INSTANCE_START")),
                        (intent, source, now) ->
                                List.of(STOP.on(source.document(), Json.object().put("shutdownType", "FAST"))),
                        START.alone());
    }

    @Override
    public List<OciCall> calls() {
        return List.of(STOP, START);
    }

    @Override
    public List<String> savedFields() {
        return List.of("/shapeName", "/isHighlyAvailable", "/mysqlVersion");
    }

    @Override
    public List<OciType> types() {
        return List.of(TYPE);
    }

    @Override
    public void describe(OciDocument system, OciInventory inventory, OciDraft draft) {
        PowerState power = LifecycleStates.power(system);
        String shape = system.text("/shapeName");
        boolean highlyAvailable = system.at("/isHighlyAvailable").asBoolean();
        int copies = highlyAvailable ? COPIES_WHEN_HIGHLY_AVAILABLE : 1;
        double running = power == PowerState.STOPPED ? 0 : copies;
        draft.power(power);
        draft.factIfGiven("shape", shape);
        draft.fact("highlyAvailable", highlyAvailable);
        whyNotToStop(system).ifPresent(why -> draft.caution(Caution.Type.FUTILE, why));
        draft.caution(
                Caution.Type.LOSS, "Open connections, and transactions that have not been committed", Action.STOP);
        draft.caution(Caution.Type.NOTE, "Its tags cannot be changed while it is stopped", Action.STOP);

        draft.caution(Caution.Type.HIDES_LIGHT_USE, "OCI counts its own connections with those of users", Action.STOP);
        Charge storage = PriceTable.monthly(
                        "B92426", copies * system.at("/dataStorageSizeInGBs").asDouble())
                .evenWhenStopped();
        Matcher ecpus = ECPUS.matcher(shape);
        Matcher ocpus = OCPUS.matcher(shape);
        if (ecpus.matches()) {
            draft.fact("cores", Long.parseLong(ecpus.group(1)));
            draft.charges(PriceTable.hourly("B108030", running * Long.parseLong(ecpus.group(1))), storage);
        } else if (ocpus.matches()) {
            boolean fourth = ocpus.group(1).equals("4");
            draft.fact("cores", 2 * Long.parseLong(ocpus.group(2)));
            draft.charges(
                    PriceTable.hourly(fourth ? "B95435" : "B92962", running * Long.parseLong(ocpus.group(2))),
                    PriceTable.hourly(fourth ? "B95436" : "B92963", running * Long.parseLong(ocpus.group(3))),
                    storage);
        }
    }

    private static Optional<String> whyNotToStop(OciDocument system) {
        if (system.text("/shapeName").equals("MySQL.Free")) {
            return Optional.of("It is Always Free, so stopping it would save nothing");
        }
        if (system.at("/channels")
                .valueStream()
                .anyMatch(channel -> !channel.path("lifecycleState").asText().equals("DELETED"))) {
            return Optional.of("It has a replication channel, which would fall behind");
        }
        if (system.at("/isHeatWaveClusterAttached").asBoolean()) {
            return Optional.of("It has a HeatWave cluster, which would have to load its data again");
        }
        return Optional.of("Its crash recovery is off, so a stop that goes wrong could lose data")
                .filter(any -> system.text("/crashRecovery").equals("DISABLED"));
    }
}
