package dev.fallow.cloud.oci;

import dev.fallow.cloud.DriverSet;
import dev.fallow.cloud.oci.apps.NodePoolDriver;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.compute.InstanceDriver;
import dev.fallow.cloud.oci.compute.PoolDriver;
import dev.fallow.cloud.oci.data.AutonomousDatabaseDriver;
import dev.fallow.cloud.oci.data.DbSystemDriver;
import dev.fallow.cloud.oci.data.MysqlSystemDriver;
import dev.fallow.cloud.oci.ml.DeploymentDriver;
import dev.fallow.cloud.oci.ml.NotebookDriver;
import dev.fallow.cloud.oci.ml.TargetDriver;
import dev.fallow.cloud.oci.network.BalancerDriver;
import dev.fallow.cloud.oci.network.ReservedIpDriver;
import dev.fallow.cloud.oci.storage.VolumeDriver;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.wire.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Every OCI driver, and the one mapper from their documents to resources. */
public final class OciDrivers implements Kinds.Provider {
    public static final DriverSet<OciDriver> SET = new DriverSet<>(
            List.of(
                    new InstanceDriver(),
                    new PoolDriver(),
                    new TargetDriver(),
                    new DeploymentDriver(),
                    new NotebookDriver(),
                    new ReservedIpDriver(),
                    new BalancerDriver(),
                    new VolumeDriver(),
                    new AutonomousDatabaseDriver(),
                    new DbSystemDriver(),
                    new MysqlSystemDriver(),
                    new NodePoolDriver()),
            kind -> kind.traits(Kind.Trait.UNIQUE_IDS).ownerFrom("its creator", OciTags::creator));

    private static final List<String> ALWAYS_SAVED = List.of(
            "/id",
            "/displayName",
            "/compartmentId",
            "/availabilityDomain",
            "/lifecycleState",
            "/timeCreated",
            "/freeformTags",
            "/definedTags");
    private static final List<OciType> TYPES = Stream.concat(
                    Stream.of(OciType.COMPARTMENT),
                    SET.all().stream()
                            .flatMap(
                                    driver -> Stream.concat(driver.types().stream(), driver.referringTypes().stream())))
            .distinct()
            .toList();

    @Override
    public List<Kind> kinds() {
        return SET.kinds();
    }

    @Override
    public boolean covers(String resourceId) {
        return SET.all().stream().flatMap(driver -> driver.types().stream()).anyMatch(type -> type.hasId(resourceId));
    }

    /** Every type that a driver reads. */
    public static List<OciType> types() {
        return TYPES;
    }

    public static Optional<OciType> typeOf(String id) {
        return TYPES.stream().filter(type -> type.hasId(id)).findFirst();
    }

    /** For the id of something that Fallow has listed. */
    public static OciType knownType(String id) {
        return typeOf(id).orElseThrow(() -> new CloudFailure(id + " is not of a type that Fallow knows"));
    }

    /** What is kept of a resource from before a change. */
    static String definition(OciDriver driver, OciDocument document) {
        return Json.write(document.only(Stream.concat(ALWAYS_SAVED.stream(), driver.savedFields().stream())
                .toList()));
    }

    static Resource describe(String account, OciDriver driver, OciDocument document, OciInventory inventory) {
        OciDraft draft = new OciDraft(account, document);
        if (LifecycleStates.isChanging(document)) {
            draft.caution(
                    Caution.Type.CHANGING,
                    "OCI is changing it (" + document.state()
                            + (document.has("/lifecycleDetails") ? ": " + document.text("/lifecycleDetails") : "")
                            + ")");
        } else if (!LifecycleStates.isAtRest(document)) {
            draft.caution(
                    Caution.Type.UNREADABLE, "Its state, '" + document.state() + "', is not one that Fallow knows");
        } else if (!LifecycleStates.isWell(document)) {
            draft.caution(Caution.Type.FUTILE, "Its state is " + document.state(), Action.SCALE);
        }
        ownerOf(document)
                .or(() -> Optional.of("Oracle's platform services")
                        .filter(any -> inventory.compartments().isOracles(document.compartment())))
                .ifPresent(owner -> draft.caution(Caution.Type.MANAGED, "It belongs to " + owner));
        if (inventory.skips(document.compartment())) {
            draft.caution(Caution.Type.MANAGED, "Its compartment is among the account's skip-compartments");
        }
        try {
            driver.describe(document, inventory, draft);
        } catch (CloudFailure e) {
            draft.useUnknown("What uses it is not known, since " + e.reason());
        }
        driver.referringTypes().stream()
                .flatMap(type -> inventory.unseenWhereSkipped(type, document.region()).stream())
                .findFirst()
                .ifPresent(why -> Stream.of(Action.DELETE, Action.SCALE)
                        .forEach(action -> draft.caution(Caution.Type.NEEDS_APPROVAL, why, action)));
        return draft.build(SET.kindOf(driver), inventory.compartments());
    }

    /** The service that made it and depends on it. */
    public static Optional<String> ownerOf(OciDocument document) {
        if (!document.type().is(OciType.Quirk.RUNS_KUBERNETES) && isKubernetes(document)) {
            return Optional.of("Kubernetes");
        }
        // A desktop's volume is kept, unattached, while its user has no desktop running.
        return Optional.of("Secure Desktops")
                .filter(any -> OciTags.marks(document, "oci:desktops") || OciTags.marks(document, "oci-desktops"));
    }

    /** Kubernetes is not known to put any one tag on everything that it makes, so any of these signs counts. */
    private static boolean isKubernetes(OciDocument document) {

        return OciTags.marks(document, "orcl-containerengine")
                || OciTags.marks(document, "oke")
                || document.text("/definedTags/Oracle-Tags/CreatedBy").matches("oke|ocid1\\.(cluster|nodepool)\\..*")
                || document.type().isMadeByKubernetes(document);
    }
}
