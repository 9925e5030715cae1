package dev.fallow.policy;

import com.google.common.base.CharMatcher;
import dev.fallow.model.Truth;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.resource.Located;
import dev.fallow.model.resource.Location;
import dev.fallow.model.resource.Protection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Which resources a policy or an exemption is about. Every filter narrows the others. Any one exception is enough to
 * leave a resource out, since reading them as "all together" would protect less than most authors mean.
 */
public record Scope(List<Filter> filters, List<Filter> exceptions, boolean inheritsSubscriptionTags) {
    public static final Scope ALL = new Scope(List.of(), List.of(), false);

    private static final String SHAPE_OF_AN_ID = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    private static final CharMatcher HEX = CharMatcher.anyOf("0123456789abcdef");
    private static final String ROOT_GROUP = "tenant root group";

    public sealed interface Filter {
        Truth matches(Located resource);

        /** As {@link #matches}, but a group also includes the groups within it, and a tag can be the subscription's. */
        default Truth reaches(Located resource) {
            return matches(resource);
        }
    }

    public enum Attribute {
        ACCOUNTS,
        MANAGEMENT_GROUPS,
        SUBSCRIPTIONS,
        GROUPS,
        WORKSPACES,
        REGIONS,
        NAMES;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    public record ByAttribute(Attribute attribute, List<Glob> values) implements Filter {
        @Override
        public Truth matches(Located resource) {
            if (isAboveGroups()) {
                return matches(
                        resource.place().account(),
                        resource.place().subscription(),
                        resource.protection().above());
            }
            if (attribute == Attribute.WORKSPACES
                    && resource.place().workspace().isEmpty()) {
                return Truth.FALSE;
            }
            return Truth.of(values.stream()
                    .anyMatch(value -> value.matches(spelling(value, resource))
                            || (attribute == Attribute.NAMES
                                    && isGroupAndName(value.text())
                                    && value.matches(resource.place().group() + "/" + resource.name()))));
        }

        @Override
        public Truth reaches(Located resource) {
            return matches(resource)
                    .or(Truth.of(hasNameOf(resource.protection().above())))
                    .or(Truth.of((attribute == Attribute.GROUPS || attribute == Attribute.WORKSPACES)
                            && resource.place().outerGroups().stream()
                                    .anyMatch(outer -> values.stream()
                                            .anyMatch(value ->
                                                    value.text().startsWith("ocid1.") == outer.startsWith("ocid1.")
                                                            && value.matches(outer)))));
        }

        /** A protection must not miss a subscription because a pattern such as {@code *acc*} could also be part of an id. */
        private boolean hasNameOf(Protection.Subscription subscription) {
            String name = subscription.name();
            return attribute == Attribute.SUBSCRIPTIONS && name != null && Glob.any(values, name);
        }

        /** Every subscription is below the root group, whose id is the tenant's. So {@code tenant*} or {@code *01*} must not match it. */
        private boolean matchesManagementGroup(String group) {
            boolean onlyInFull =
                    group.equals(ROOT_GROUP) || HEX.replaceFrom(group, 'x').equals(SHAPE_OF_AN_ID);
            return values.stream()
                    .anyMatch(value -> onlyInFull
                            ? value.text().equals(group) || value.text().equals("*")
                            : value.matches(group));
        }

        private boolean isAboveGroups() {
            return attribute == Attribute.ACCOUNTS
                    || attribute == Attribute.MANAGEMENT_GROUPS
                    || attribute == Attribute.SUBSCRIPTIONS;
        }

        private Truth matches(String account, String id, Protection.Subscription subscription) {
            if (attribute == Attribute.ACCOUNTS) {
                return Truth.of(Glob.any(values, account));
            }
            if (attribute == Attribute.MANAGEMENT_GROUPS) {
                List<String> groups = subscription.managementGroups();
                return groups == null
                        ? Truth.UNKNOWN
                        : Truth.of(groups.stream().anyMatch(this::matchesManagementGroup));
            }
            String name = subscription.name();
            return values.stream()
                    .map(value -> Truth.of(value.matches(value.text().contains("/") ? "/subscriptions/" + id : id))
                            .or(
                                    isId(value)
                                            ? Truth.FALSE
                                            : name == null ? Truth.UNKNOWN : Truth.of(value.matches(name))))
                    .reduce(Truth.FALSE, Truth::or);
        }

        /** A pattern that could match a subscription's id brings nothing in by name, where it would match others. */
        private static boolean isId(Glob value) {
            String text = value.text();
            return text.startsWith("ocid1.")
                    || text.startsWith("/subscriptions/")
                    || (!text.contains("x") && new Glob(HEX.replaceFrom(text, 'x')).matches(SHAPE_OF_AN_ID));
        }

        /**
         * An OCID, or a value with a slash, is a whole id. Other values never match ids, where a * would match too
         * much.
         */
        private String spelling(Glob value, Located resource) {
            Location place = resource.place();
            boolean wholeId = value.text().startsWith("ocid1.") || value.text().contains("/");
            return switch (attribute) {
                case ACCOUNTS, MANAGEMENT_GROUPS, SUBSCRIPTIONS ->
                    throw new IllegalStateException(attribute + " is not compared by one spelling");
                case GROUPS -> wholeId ? place.groupId() : place.group();
                case WORKSPACES ->
                    wholeId ? resource.key().replaceFirst("(/workspaces/[^/]+)/.*", "$1") : place.workspace();
                case REGIONS -> place.region();
                case NAMES -> wholeId ? resource.id() : resource.name();
            };
        }

        @Override
        public String toString() {
            return attribute + ": " + values;
        }
    }

    public record ByTag(String key, List<Glob> values) implements Filter {
        @Override
        public Truth matches(Located resource) {
            return matches(resource.protection());
        }

        @Override
        public Truth reaches(Located resource) {
            Protection protection = resource.protection();
            Map<String, String> group = protection.groupTags();
            return matches(group != null && group.containsKey(key) ? protection : protection.inheriting());
        }

        private Truth matches(Protection protection) {
            Map<String, String> own = protection.tags();
            Optional<Map<String, String>> tags =
                    own != null && own.containsKey(key) ? Optional.of(own) : protection.effectiveTags();
            return tags.map(known -> {
                        String value = known.get(key);
                        return Truth.of(value != null && Glob.any(values, value));
                    })
                    .orElse(Truth.UNKNOWN);
        }

        @Override
        public String toString() {
            return "tag " + key + ": " + values;
        }
    }

    /** The form in which a scan shows a resource. */
    public static boolean isGroupAndName(String text) {
        return text.matches("[^/]+/[^/]+");
    }

    /** From now on a subscription's tags also bring resources in. Until then they only protect. */
    public Scope inheritingSubscriptionTags() {
        return new Scope(filters, exceptions, true);
    }

    /** For a policy. An exception for a group also excludes its subgroups, but a filter includes only the group itself. */
    public Truth contains(Located resource) {
        return judge(filter -> narrowly(filter, resource), exception -> exception.reaches(resource));
    }

    /**
     * As {@link #contains}, but unless the scope asks for a subscription's tags, they are ignored here,
     * so that a resource which they leave out keeps its place in an environment and in the order of policies.
     */
    public Truth membership(Located resource) {
        return judge(
                filter -> narrowly(filter, resource),
                exception -> exception instanceof ByTag ? narrowly(exception, resource) : exception.reaches(resource));
    }

    /** For an exemption or a budget. A filter also includes subgroups, but an exception excludes only the group itself. */
    public Truth reaches(Located resource) {
        return judge(filter -> filter.reaches(resource), exception -> narrowly(exception, resource));
    }

    /** Whether this scope can contain the resource only if the other does, whatever the unreadable facts turn out to be. */
    public boolean isWithin(Scope other, Located resource) {
        boolean sameTags = inheritsSubscriptionTags == other.inheritsSubscriptionTags;
        return other.filters.stream()
                        .allMatch(filter -> other.narrowly(filter, resource) == Truth.TRUE
                                || (sameTags && filters.contains(filter)))
                && other.exceptions.stream()
                        .allMatch(exception ->
                                exception.reaches(resource) == Truth.FALSE || exceptions.contains(exception));
    }

    private Truth narrowly(Filter filter, Located resource) {
        return inheritsSubscriptionTags && filter instanceof ByTag
                ? filter.reaches(resource)
                : filter.matches(resource);
    }

    /** Whether anything in that subscription could be within it. */
    public boolean mayReach(String account, String id, Protection.Subscription subscription) {
        return filters.stream()
                .noneMatch(filter -> filter instanceof ByAttribute by
                        && by.isAboveGroups()
                        && by.matches(account, id, subscription) == Truth.FALSE
                        && !by.hasNameOf(subscription));
    }

    /** What the scope asks about the resource's subscription that could not be read. */
    public Optional<Reason> doubt(Located resource) {
        return Stream.concat(filters.stream(), exceptions.stream())
                .filter(ByAttribute.class::isInstance)
                .map(ByAttribute.class::cast)
                .filter(by -> by.matches(resource) == Truth.UNKNOWN)
                .findFirst()
                .map(by -> ReasonCode.UNREADABLE.of(
                        by.attribute() == Attribute.SUBSCRIPTIONS
                                ? "Its subscription's name"
                                : "Its subscription's management groups"));
    }

    private Truth judge(Function<Filter, Truth> takesIn, Function<Filter, Truth> leavesOut) {
        Truth contains = Truth.TRUE;
        for (Filter filter : filters) {
            contains = contains.and(takesIn.apply(filter));
        }
        for (Filter exception : exceptions) {
            contains = contains.and(leavesOut.apply(exception).not());
        }
        return contains;
    }

    /** Why a resource is outside the scope, if it is. */
    public Optional<Reason> whyNot(Located resource) {
        return Stream.concat(
                        filters.stream()
                                .filter(filter -> narrowly(filter, resource) == Truth.FALSE)
                                .map(ReasonCode.OUTSIDE_SCOPE::of),
                        exceptions.stream()
                                .filter(filter -> filter.reaches(resource) == Truth.TRUE)
                                .map(ReasonCode.EXCEPTED::of))
                .findFirst();
    }
}
