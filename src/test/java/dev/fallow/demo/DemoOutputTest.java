package dev.fallow.demo;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.fallow.demo.sandbox.slack.PretendSlack;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class DemoOutputTest {
    private final List<String> printed = new ArrayList<>();

    @Test
    void aNoticeIsPrintedWithItsButtons() {
        try (Rig rig = new Rig().set("slack.app-token", PretendSlack.APP_TOKEN)) {
            rig.group().vm("vm", "Standard_B2s");
            rig.start(Policies.STOP_IDLE);
            new SlackEcho(rig.slack(), printed::add).printNew();
        }
        assertThat(printed)
                .singleElement()
                .asString()
                .contains("Slack #finops\n      | vm will be stopped on ")
                .endsWith("| [Keep until...] [Snooze] [Do it now]");
    }

    @Test
    void theVisitorTriesAgainWhenTheDaemonDoesNotAnswer() throws IOException {
        AtomicInteger requests = new AtomicInteger();
        HttpServer daemon = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        daemon.createContext("/", exchange -> {
            try (exchange) {
                // The JDK's client repeats a request once by itself.
                if (requests.incrementAndGet() > 2) {
                    exchange.sendResponseHeaders(204, -1);
                }
            }
        });
        daemon.start();
        try {
            DemoShop.visit(URI.create("http://127.0.0.1:" + daemon.getAddress().getPort()), printed::add);
        } finally {
            daemon.stop(0);
        }
        assertThat(printed).singleElement().asString().endsWith("the proxy passes the request on to the shop");
    }
}
