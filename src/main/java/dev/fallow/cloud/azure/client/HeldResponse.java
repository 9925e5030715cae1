package dev.fallow.cloud.azure.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A reply whose body has been read already. */
final class HeldResponse extends HttpResponse {
    private final HttpResponse head;
    private final byte[] body;

    HeldResponse(HttpResponse head, byte[] body) {
        super(head.getRequest());
        this.head = head;
        this.body = body;
    }

    @Override
    public int getStatusCode() {
        return head.getStatusCode();
    }

    @Override
    @Deprecated
    public String getHeaderValue(String name) {
        return head.getHeaderValue(HttpHeaderName.fromString(name));
    }

    @Override
    public HttpHeaders getHeaders() {
        return head.getHeaders();
    }

    @Override
    public Flux<ByteBuffer> getBody() {
        return getBodyAsByteArray().map(ByteBuffer::wrap).flux();
    }

    @Override
    public Mono<byte[]> getBodyAsByteArray() {
        return Mono.just(body);
    }

    @Override
    public Mono<String> getBodyAsString() {
        return getBodyAsString(UTF_8);
    }

    @Override
    public Mono<String> getBodyAsString(Charset charset) {
        return Mono.just(new String(body, charset));
    }
}
