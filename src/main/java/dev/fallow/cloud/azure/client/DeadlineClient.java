package dev.fallow.cloud.azure.client;

import static java.util.Objects.requireNonNull;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.Context;
import com.azure.core.util.FluxUtil;
import com.fasterxml.jackson.databind.util.ByteBufferBackedInputStream;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterators;
import dev.fallow.model.Times;
import dev.fallow.wire.ProxySettings;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** Gives each call one deadline for its whole reply. The SDK's own timeouts start again with every byte. */
record DeadlineClient(HttpClient client, ProxySettings proxies, Duration deadline) implements HttpClient {
    private static final int CHUNKS_AHEAD = 32;
    /** In a call's context, this is handed a successful reply's body as it arrives. Its failure fails that try. */
    interface BodyReader {
        void read(InputStream body);
    }

    @Override
    public Mono<HttpResponse> send(HttpRequest request) {
        return send(request, Context.NONE);
    }

    @Override
    public Mono<HttpResponse> send(HttpRequest request, Context context) {
        return client.send(withProxyLogin(request), context.addData("azure-eagerly-read-response", true))
                .timeout(deadline, overdue());
    }

    @Override
    public HttpResponse sendSync(HttpRequest request, Context context) {
        if (!(context.getData(BodyReader.class).orElse(null) instanceof BodyReader reader)) {
            return requireNonNull(send(request, context).block());
        }
        Stopwatch watch = Stopwatch.createStarted();
        HttpResponse response = requireNonNull(client.send(withProxyLogin(request), context)
                .timeout(deadline, overdue())
                .block());
        Duration left = deadline.minus(watch.elapsed());
        if (response.getStatusCode() != 200) {
            // The SDK's own buffering would go on reading after the deadline.
            return new HeldResponse(
                    response,
                    requireNonNull(FluxUtil.collectBytesInByteBufferStream(response.getBody())
                            .timeout(left, overdue())
                            .block()));
        }
        try (Stream<ByteBuffer> chunks = response.getBody()
                .takeUntilOther(Mono.delay(left).then(overdue()))
                .toStream(CHUNKS_AHEAD)) {
            reader.read(new SequenceInputStream(Iterators.asEnumeration(
                    chunks.map(ByteBufferBackedInputStream::new).iterator())));
        }
        return response;
    }

    private HttpRequest withProxyLogin(HttpRequest request) {
        proxies.serverFor(URI.create(request.getUrl().toString()))
                .flatMap(ProxySettings.Server::authorization)
                .ifPresent(login -> request.setHeader(HttpHeaderName.PROXY_AUTHORIZATION, login));
        return request;
    }

    private <T> Mono<T> overdue() {
        return Mono.error(() -> new TimeoutException("no complete reply came within " + Times.say(deadline)));
    }
}
