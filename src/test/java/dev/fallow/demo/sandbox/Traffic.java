package dev.fallow.demo.sandbox;

import com.google.common.collect.EvictingQueue;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Records every request to the sandbox, and lets chosen ones go wrong. Patterns are found in "METHOD /path". */
public final class Traffic {
    private static final int REMEMBERED = 200_000;

    public interface Fault {
        /** @param service carries the request out, and gives the true reply */
        Reply answer(Request request, Supplier<Reply> service);
    }

    private record Rule(Pattern pattern, AtomicInteger left, Fault fault) {}

    private final List<Rule> rules = new CopyOnWriteArrayList<>();
    private final Queue<String> lines = EvictingQueue.create(REMEMBERED);

    public void always(String pattern, Fault fault) {
        times(Integer.MAX_VALUE, pattern, fault);
    }

    public void times(int times, String pattern, Fault fault) {
        rules.add(new Rule(Pattern.compile(pattern, Pattern.CASE_INSENSITIVE), new AtomicInteger(times), fault));
    }

    /** Ends every fault. */
    public void mend() {
        rules.clear();
    }

    public synchronized List<String> matching(String pattern) {
        return lines.stream()
                .filter(Pattern.compile(pattern, Pattern.CASE_INSENSITIVE).asPredicate())
                .toList();
    }

    Reply pass(HttpExchange exchange, Request request, Function<Request, Reply> service) throws IOException {
        Reply reply = answer(request, service);
        boolean trickles = reply.headers().equals(Reply.TRICKLE.headers());
        if (trickles || reply.equals(Reply.HANG)) {
            if (trickles) {
                exchange.sendResponseHeaders(reply.status(), 0);
            }
            stall(exchange, trickles);
        } else if (!reply.equals(Reply.NONE)) {
            return reply;
        }
        throw new IOException("Dropping the connection");
    }

    /** Blocks until the caller hangs up, or the sandbox closes. */
    private static void stall(HttpExchange exchange, boolean trickles) throws IOException {
        try {
            while (true) {
                if (trickles) {
                    exchange.getResponseBody().write(' ');
                    exchange.getResponseBody().flush();
                }
                Thread.sleep(200);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Reply answer(Request request, Function<Request, Reply> service) {
        synchronized (this) {
            lines.add(request.line());
        }
        for (Rule rule : rules) {
            if (rule.pattern().matcher(request.line()).find()
                    && rule.left().getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                return rule.fault().answer(request, () -> service.apply(request));
            }
        }
        return service.apply(request);
    }
}
