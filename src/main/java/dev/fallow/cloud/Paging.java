package dev.fallow.cloud;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.model.CloudFailure;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Follows a list through its pages. */
public final class Paging {
    private static final int MOST_PAGES = 10_000;

    /** @param next the link or token of the next page; empty on the last */
    public record Page(JsonNode items, String next) {}

    /** The links or tokens that one list has given so far. */
    public static final class Followed {
        private final Set<String> seen = new HashSet<>();

        /** Throws a {@link CloudFailure} if the list has come back to an earlier page, or has too many. */
        public void add(String next) {
            if (!seen.add(next) || seen.size() > MOST_PAGES) {
                throw new CloudFailure("its pages never end");
            }
        }

        public int count() {
            return seen.size();
        }
    }

    /** Ends a list that is longer than its reader wants, or is the cause of the {@link CloudFailure} that does. */
    public static final class TooLong extends RuntimeException {}

    private Paging() {}

    /** Every item of every page, or a {@link CloudFailure}. It never gives a part of the list. */
    public static List<JsonNode> all(Page first, Function<String, Page> fetch) {
        List<JsonNode> items = new ArrayList<>();
        Followed followed = new Followed();
        for (Page page = first; ; page = fetch.apply(page.next())) {
            if (!page.items().isArray() || !page.items().valueStream().allMatch(JsonNode::isObject)) {
                throw new CloudFailure("page " + (followed.count() + 1) + " holds no list");
            }
            page.items().forEach(items::add);
            if (page.next().isEmpty()) {
                return items;
            }
            followed.add(page.next());
        }
    }
}
