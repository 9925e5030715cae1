package dev.fallow.cloud.azure.client;

import dev.fallow.cloud.azure.AzureInventory;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Resource Manager type that Fallow reads. The driver that needs one declares it as a constant. */
public final class ArmType {
    public enum Quirk {
        /** There can be 100,000 of them, so they are held as text, which takes a fifth of the memory. */
        NUMEROUS,
        /** Some Azure clouds do not offer it at all. */
        MAY_BE_MISSING,
        /** Its list gives each one's power only when the call asks for that. */
        LISTS_STATUS_IF_ASKED,
        /** Its parts inherit its tags, as they do their group's. */
        WORKSPACE,
        /** Its {@code managedBy} names the machine that it is attached to, and not a service that owns it. */
        ATTACHED_THROUGH_MANAGED_BY,
        /** An export that lacks it is not worth a note. */
        RARELY_EXPORTED,
        /** Its list gives power states only in a second call, with {@code statusOnly}. */
        LISTS_STATUS_APART,
        /**
         * An entry in its parent's list may carry the id of the resource that it represents, which is kept under {@code
         * given}.
         */
        STANDS_FOR_ANOTHER,
        /** A role may leave it out. Its kind is then named as unreadable, and the other kinds are listed as usual. */
        OPTIONAL,
        /** Azure has no list of it for a whole subscription, so a direct read of another resource does without that list. */
        INDEXED_ONLY,
        /** It is read only from exported files, where it stands in for a list that a live account gives. */
        EXPORTED_ONLY
    }

    private final String path;
    private final String plural;
    private final @Nullable ArmType parent;
    private List<String> versions;
    private List<String> reads;
    private List<String> operationLists = List.of();
    private Set<Quirk> quirks = Set.of();
    private String tagsAt = "/tags";
    private Function<ArmDocument, String> listUnder;
    private BiPredicate<ArmDocument, AzureInventory> parentMayHave = (any, inventory) -> true;

    private ArmType(String path, String apiVersion, String plural, @Nullable ArmType parent) {
        this.path = path;
        this.plural = plural;
        this.parent = parent;
        versions = List.of(apiVersion);
        reads = List.of(may("read"));
        listUnder = owner -> owner.text("/id") + path.substring(path.lastIndexOf('/'));
    }

    /** A type that Resource Graph lists. */
    public static ArmType of(String path, String apiVersion, String plural) {
        return new ArmType(path, apiVersion, plural, null);
    }

    /** A type that Resource Graph lacks, which is listed from each resource of this type. */
    public ArmType child(String segment, String childPlural) {
        return new ArmType(path + "/" + segment, apiVersion(), childPlural, this);
    }

    /** A type that is also listed for each resource of this type, but at a path that is not under that resource. */
    public ArmType beside(String otherPath, String otherPlural, Function<ArmDocument, String> list) {
        ArmType other = new ArmType(otherPath, apiVersion(), otherPlural, this);
        other.listUnder = list;
        return other;
    }

    /** The path of the list of this type that belongs to one parent. */
    public String listUnder(ArmDocument owner) {
        return listUnder.apply(owner);
    }

    /** Newer versions to try first, in turn, for fields that the stable one lacks. */
    public ArmType tryingFirst(List<String> newer) {
        versions = Stream.concat(newer.stream(), versions.stream()).toList();
        return this;
    }

    /** The role actions for reading it, where the usual one is not right. */
    public ArmType readBy(String... actions) {
        reads = List.of(actions);
        return this;
    }

    /** Azure keeps long operations outside any group, in lists under the provider's locations. */
    public ArmType withOperationsIn(String... lists) {
        operationLists = List.of(lists);
        return this;
    }

    public ArmType with(Quirk... known) {
        quirks = Set.of(known);
        return this;
    }

    public ArmType withTagsAt(String pointer) {
        tagsAt = pointer;
        return this;
    }

    /** Lists children only under the parents that match. */
    public ArmType onlyUnder(BiPredicate<ArmDocument, AzureInventory> parents) {
        parentMayHave = parents;
        return this;
    }

    public String path() {
        return path;
    }

    public String plural() {
        return plural;
    }

    public @Nullable ArmType parent() {
        return parent;
    }

    /** The versions to try in turn. */
    public List<String> versions() {
        return versions;
    }

    /** The version that every cloud has. */
    public String apiVersion() {
        return versions.get(versions.size() - 1);
    }

    public boolean is(Quirk quirk) {
        return quirks.contains(quirk);
    }

    String tagsAt() {
        return tagsAt;
    }

    public boolean mayBeUnder(ArmDocument owner, AzureInventory inventory) {
        return parentMayHave.test(owner, inventory);
    }

    public List<String> reads() {
        return reads;
    }

    /** The role actions for following a long operation on it. */
    public List<String> operationReads() {
        return operationLists.stream()
                .map(list -> path.substring(0, path.indexOf('/')) + "/locations/" + list + "/read")
                .toList();
    }

    /** The role action for an operation on this type, such as {@code start/action}. */
    public String may(String operation) {
        return path + "/" + operation;
    }

    @Override
    public String toString() {
        return path;
    }
}
