package dev.fallow.cloud.azure;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import dev.fallow.cloud.Parallel;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.model.CloudFailure;
import dev.fallow.wire.Json;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Lists the types that Azure gives only parent by parent. */
public final class Children {
    private static final int PARENTS_AT_ONCE = 8;

    private Children() {}

    /**
     * A parent whose list fails is recorded in the inventory, so that only the resources that depend on it become
     * unknown.
     */
    public static void addTo(
            AzureInventory inventory,
            ArmType type,
            List<ArmDocument> parents,
            Function<ArmDocument, List<ArmDocument>> list,
            BiConsumer<ArmDocument, CloudFailure> whenFailed) {
        List<ArmDocument> having = parents.stream()
                .filter(parent -> type.mayBeUnder(parent, inventory))
                .toList();
        Streams.forEachPair(
                having.stream(),
                Parallel.map(having, PARENTS_AT_ONCE, parent -> Read.of(() -> list.apply(parent))).stream(),
                (parent, read) -> read.handle(children -> children.forEach(inventory::add), failure -> {
                    inventory.failed(type, parent, failure.reason());
                    whenFailed.accept(parent, failure);
                }));
    }

    public static List<ArmDocument> of(ArmClient rest, ArmType type, ArmDocument parent) {
        String path = type.listUnder(parent);

        Optional<List<JsonNode>> items = rest.children(type, path);
        // A deleted parent stays in the index for a while. A 404 under one that exists is a failed read.
        if (items.isEmpty()
                && rest.find(requireNonNull(type.parent()), parent.text("/id"), "")
                        .isPresent()) {
            throw new CloudFailure("Azure has no such list (HTTP 404), though " + parent.name() + " exists");
        }
        return items.orElse(List.of()).stream()
                .map(item -> type.is(ArmType.Quirk.STANDS_FOR_ANOTHER)
                        ? Json.object()
                                .put("id", path + "/" + item.path("name").asText())
                                .put("given", item.path("id").asText())
                        : item)
                .map(ArmDocument::of)
                .toList();
    }
}
