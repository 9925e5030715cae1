package dev.fallow.demo.sandbox.oci;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.demo.sandbox.Request;
import dev.fallow.demo.sandbox.Workload;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** One object of the pretend OCI. Every change gives it a new etag. */
public final class OciObject {
    private final PretendOci oci;
    private final String collection;
    private final String region;
    private final String id;
    private final ObjectNode json;
    private final List<OciObject> members = new CopyOnWriteArrayList<>();
    private volatile Workload workload = Workload.IDLE;
    private long version;
    private volatile Instant ranUntil = Instant.MIN;
    private volatile String backupPolicy = "";

    OciObject(PretendOci oci, String collection, String region, ObjectNode json) {
        this.oci = oci;
        this.collection = collection;
        this.region = region;
        this.id = json.path("id").asText();
        this.json = json;
    }

    public String id() {
        return id;
    }

    public String state() {
        return text("/lifecycleState");
    }

    public JsonNode at(String pointer) {
        synchronized (oci) {
            return json.at(pointer).deepCopy();
        }
    }

    public String text(String pointer) {
        return at(pointer).asText("");
    }

    @CanIgnoreReturnValue
    public OciObject set(String pointer, Object value) {
        int last = pointer.lastIndexOf('/');
        synchronized (oci) {
            if (isEmitting()) {
                ranUntil = oci.now();
            }
            json.withObject(JsonPointer.compile(pointer.substring(0, last)))
                    .set(pointer.substring(last + 1), Request.JSON.valueToTree(value));
            version++;
            String action = !pointer.equals("/lifecycleState")
                    ? ""
                    : Map.of("RUNNING", "START", "STOPPED", "SOFTSTOP").getOrDefault(state(), "");
            oci.audit().note(this, action.isEmpty() ? "Update" : "InstanceAction", action);
        }
        return this;
    }

    @CanIgnoreReturnValue
    public OciObject becomes(String state) {
        return set("/lifecycleState", state);
    }

    @CanIgnoreReturnValue
    public OciObject tag(String key, String value) {
        return set("/freeformTags/" + key, value);
    }

    @CanIgnoreReturnValue
    public OciObject doing(Workload what) {
        workload = what;
        return this;
    }

    /** OCI keeps a volume's backup policy apart from the volume. */
    @CanIgnoreReturnValue
    public OciObject backedUpBy(String policy) {
        backupPolicy = policy;
        return this;
    }

    boolean isEmitting() {
        return Set.of("RUNNING", "ACTIVE", "UPDATING", "AVAILABLE").contains(state());
    }

    /** For one that no longer emits metrics. */
    Instant ranUntil() {
        return ranUntil;
    }

    /** Empty for none. */
    public String backupPolicy() {
        return backupPolicy;
    }

    /** A pool's instances. */
    public List<OciObject> members() {
        return members;
    }

    /** Removes the object, as OCI does some time after it is deleted. */
    public void vanish() {
        oci.remove(this);
    }

    boolean isLive() {
        return !Set.of("TERMINATED", "DELETED", "DETACHED").contains(state());
    }

    String collection() {
        return collection;
    }

    String region() {
        return region;
    }

    Workload workload() {
        return workload;
    }

    String etag() {
        synchronized (oci) {
            return "etag-" + version;
        }
    }
}
