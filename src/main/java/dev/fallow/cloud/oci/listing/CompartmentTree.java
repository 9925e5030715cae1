package dev.fallow.cloud.oci.listing;

import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.oci.client.Compartments;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.model.CloudFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A tenancy's compartments, read when they are first needed. */
public final class CompartmentTree {
    private static final String KEY = "compartments";

    private final OciClient api;
    private final ListCache cache;
    private final Cloud.Purpose purpose;
    private volatile @Nullable Compartments compartments;

    public CompartmentTree(OciClient api, ListCache cache, Cloud.Purpose purpose) {
        this.api = api;
        this.cache = cache;
        this.purpose = purpose;
    }

    public Compartments compartments() {
        if (compartments == null) {
            Read<List<OciDocument>> tree = Read.of(() -> cache.once(KEY, "compartments", "", this::tree));
            // Without the compartment tree every inherited tag is unreadable, which does not block a restore.
            compartments = Compartments.of(
                    api.signIn().tenancy(),
                    purpose != Cloud.Purpose.DECISION && tree instanceof Read.Failed<?> ? List.of() : tree.orThrow(),
                    true);
        }
        return compartments;
    }

    /** @throws CloudFailure when the tree cannot be read, even for a restore */
    public Set<String> allIds() {
        Set<String> ids = compartments().byId().keySet();
        cache.failure(KEY).ifPresent(failure -> {
            throw failure;
        });
        return ids;
    }

    /** Whether the account says to leave this compartment alone. */
    public boolean skips(String compartment) {
        return compartments().isAmong(api.account().skippedCompartments(), compartment);
    }

    /** Takes the tree that an earlier round read, in place of reading it again. */
    public void adopt(CompartmentTree earlier) {
        earlier.cache.get(KEY).ifPresent(tree -> cache.put(KEY, tree));
    }

    /** A note for each skipped compartment that does not exist. */
    public Stream<String> notes() {
        return compartments == null
                ? Stream.empty()
                : api.account().skippedCompartments().stream()
                        .filter(named -> compartments().byId().keySet().stream()
                                .noneMatch(id -> compartments().isAmong(Set.of(named), id)))
                        .map(named ->
                                "skip-compartments names '" + named + "', and the tenancy has no such compartment.");
    }

    /** Every region has the whole tree, so one that is down does not hide the others. */
    private List<OciDocument> tree() {
        String tenancy = api.signIn().tenancy();
        List<CloudFailure> refusals = new ArrayList<>();
        for (String region : api.account().regions()) {
            try {
                return Stream.concat(
                                Stream.of(api.read(OciType.COMPARTMENT, region, tenancy)),
                                new ListCalls(api)
                                        .rows(
                                                OciType.COMPARTMENT,
                                                region,
                                                tenancy,
                                                "&compartmentIdInSubtree=true&accessLevel=ANY"))
                        .toList();
            } catch (CloudFailure e) {
                refusals.add(e);
            }
        }
        throw refusals.get(0);
    }
}
