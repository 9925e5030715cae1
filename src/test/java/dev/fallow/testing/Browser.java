package dev.fallow.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium, from the PATH. Its waits tolerate elements that are replaced while the page updates. */
public final class Browser implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final ChromeDriver driver;

    public Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--window-size=1280,900");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        // The tests' TLS proxy has a certificate of its own making.
        options.setAcceptInsecureCerts(true);
        options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    private static File onPath(String program) {
        Optional<File> found = Splitter.on(File.pathSeparator)
                .splitToStream(System.getenv("PATH"))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst();
        Needs.that(found.isPresent(), program + " on the PATH");
        return found.orElseThrow();
    }

    public void open(String url) {
        driver.get(url);
    }

    public void back() {
        driver.navigate().back();
    }

    public String address() {
        return driver.getCurrentUrl();
    }

    /** Empty where the page's site has none of that name. */
    public String cookie(String name) {
        return Optional.ofNullable(driver.manage().getCookieNamed(name))
                .map(org.openqa.selenium.Cookie::getValue)
                .orElse("");
    }

    /** Forgets the cookies of every site. */
    public void forget() {
        driver.get("about:blank");
        driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
    }

    public void becomeAPhoneIn(String zone) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 390, "height", 844, "deviceScaleFactor", 1, "mobile", true));
        driver.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", zone));
    }

    /** The window is 1,280 pixels wide again. */
    public void becomeALaptop() {
        driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }

    public void type(String selector, String text) {
        patiently().untilAsserted(() -> {
            driver.findElement(By.cssSelector(selector)).clear();
            driver.findElement(By.cssSelector(selector)).sendKeys(text);
        });
    }

    public void doubleClick(String selector) {
        patiently()
                .untilAsserted(() -> new org.openqa.selenium.interactions.Actions(driver)
                        .doubleClick(driver.findElement(By.cssSelector(selector)))
                        .perform());
    }

    /** The value of a JavaScript expression, as text. */
    public String evaluate(String expression) {
        return String.valueOf(driver.executeScript("return " + expression));
    }

    public void reload() {
        driver.navigate().refresh();
    }

    public String text(String selector) {
        return patiently()
                .until(() -> driver.findElement(By.cssSelector(selector)).getText(), text -> true);
    }

    public void awaitText(String selector, String words) {
        patiently()
                .untilAsserted(() -> assertThat(
                                driver.findElement(By.cssSelector(selector)).getText())
                        .contains(words));
    }

    /** The first link or button with these words. */
    public void press(String words) {
        click(By.xpath("(//a|//button)[normalize-space()='" + words + "']"));
    }

    public void click(String selector) {
        click(By.cssSelector(selector));
    }

    private void click(By target) {
        patiently().untilAsserted(() -> driver.findElement(target).click());
    }

    /** Script errors, and whatever the content security policy has blocked. */
    public List<String> errors() {
        return driver.manage().logs().get("browser").getAll().stream()
                .map(Object::toString)
                .toList();
    }

    private static ConditionFactory patiently() {
        return await().atMost(PATIENCE)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(300))
                .ignoreExceptionsInstanceOf(WebDriverException.class);
    }

    @Override
    public void close() {
        driver.quit();
    }
}
