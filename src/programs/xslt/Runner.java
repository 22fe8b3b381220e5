import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLDecoder;
import java.net.URLStreamHandler;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.xml.transform.ErrorListener;
import javax.xml.transform.Templates;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

/**
 * Runs one transformation after another, with "saxon" or "jdk", so that the JVM starts only once.
 *
 * <p>Each line of standard input is a {@link Request}. Messages go to standard error. Standard output
 * gets MARK and an exit code once at the start and after each request.
 */
final class Runner {
    private static final String MARK = "\0xmlmin-done ";
    /** The exit code of Saxon's own command after an error. */
    static final int FAILED = 2;

    /** The latest stylesheet that XSLTC compiled. */
    private static Templates templates;
    private static Engine compiledSaxon;

    /** Makes a transformation, and returns its exit code. */
    interface Engine {
        int run(Request request) throws Throwable;
    }

    /** A line of percent-encoded words, one for each field in order. An option that is not given is empty. */
    static final class Request {
        final boolean reusesStylesheet;
        final String stylesheet;
        final String source;
        final String result;
        final String template;
        final String mode;
        /** Addresses, separated by semicolons. */
        final String catalogs;
        /** All further words, each NAME=VALUE. */
        final Map<String, String> parameters = new LinkedHashMap<>();

        Request(String line) {
            String[] words = line.split(" ", -1);
            Arrays.setAll(words, at -> URLDecoder.decode(words[at], StandardCharsets.UTF_8));
            reusesStylesheet = Boolean.parseBoolean(words[0]);
            stylesheet = words[1];
            source = words[2];
            result = words[3];
            template = words[4];
            mode = words[5];
            catalogs = words[6];
            for (String parameter : Arrays.copyOfRange(words, 7, words.length)) {
                String[] parts = parameter.split("=", 2);
                parameters.put(parts[0], parts[1]);
            }
        }
    }

    private Runner() {}

    public static void main(String[] args) throws Exception {
        URL.setURLStreamHandlerFactory(Runner::offlineHandler);
        if (args[0].equals("find-resolver")) {
            boolean isFound = hasClass("org.xmlresolver.Resolver") || hasClass("org.apache.xml.resolver.Catalog");
            System.exit(isFound ? 0 : 1);
        }
        // A catalog may be reduced too, so Apache's resolver must not remember it.
        System.setProperty("xml.catalog.staticCatalog", "false");
        Engine engine = Runner::runXsltc;
        if (args[0].equals("saxon")) {
            Class<?> command = Class.forName("net.sf.saxon.Transform");
            engine = request -> request.reusesStylesheet ? runCompiledSaxon(request) : runSaxon(command, request);
        }
        BlockingQueue<String> requests = readRequests();
        int status = 0;
        while (true) {
            System.err.flush();
            System.out.print(MARK + status + "\n");
            System.out.flush();
            Request request = new Request(requests.take());
            try {
                status = engine.run(request);
            } catch (Throwable thrown) {
                thrown.printStackTrace();
                status = 1;
                if (thrown instanceof Error && !(thrown instanceof StackOverflowError)) {
                    // The JVM may be damaged, so the next request gets a new one.
                    Runtime.getRuntime().halt(status);
                }
            }
        }
    }

    /** Reads on a thread of its own, so that even a busy JVM ends when xmlmin does. */
    private static BlockingQueue<String> readRequests() {
        BlockingQueue<String> requests = new LinkedBlockingQueue<>();
        Thread reader = new Thread(() -> {
            try {
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                        .lines()
                        .forEach(requests::add);
            } finally {
                Runtime.getRuntime().halt(0);
            }
        });
        reader.setDaemon(true);
        reader.start();
        return requests;
    }

    private static URLStreamHandler offlineHandler(String protocol) {
        if (!Arrays.asList("http", "https", "ftp", "mailto").contains(protocol)) {
            return null;
        }
        return new URLStreamHandler() {
            @Override
            protected URLConnection openConnection(URL url) throws IOException {
                String reason = "xmlmin keeps the processor offline: " + url;
                // Saxon 11 and 12 do not pass the reason on.
                System.err.println(reason);
                throw new IOException(reason);
            }
        };
    }

    private static boolean hasClass(String name) {
        return ClassLoader.getSystemResource(name.replace('.', '/') + ".class") != null;
    }

    /** That class is compiled only for the jobs that need it, so it is found by its name. */
    private static int runCompiledSaxon(Request request) throws Throwable {
        if (compiledSaxon == null) {
            compiledSaxon = (Engine) Class.forName("CompiledSaxon").getDeclaredConstructor().newInstance();
        }
        return compiledSaxon.run(request);
    }

    private static int runSaxon(Class<?> command, Request request) throws Throwable {
        List<String> args = new ArrayList<>(List.of(
                "-quit:off", "-xsl:" + request.stylesheet, "-s:" + request.source, "-o:" + request.result,
                "-it:" + request.template, "-im:" + request.mode, "-catalog:" + request.catalogs));
        args.removeAll(List.of("-s:", "-it:", "-im:", "-catalog:"));
        request.parameters.forEach((name, value) -> args.add(name + "=" + value));
        try {
            command.getMethod("main", String[].class).invoke(null, (Object) args.toArray(new String[0]));
            return 0;
        } catch (InvocationTargetException wrapper) {
            StackTraceElement[] stack = wrapper.getCause().getStackTrace();
            // With -quit:off this is how Saxon leaves, once it has printed the error.
            if (stack.length > 0 && stack[0].getMethodName().equals("quit")) {
                return FAILED;
            }
            throw wrapper.getCause();
        }
    }

    private static int runXsltc(Request request) throws IOException {
        Reporter reporter = new Reporter();
        if (request.catalogs.isEmpty()) {
            System.clearProperty("javax.xml.catalog.files");
        } else {
            System.setProperty("javax.xml.catalog.files", request.catalogs);
            System.setProperty("javax.xml.catalog.resolve", "continue");
        }
        try (OutputStream result = new FileOutputStream(request.result)) {
            if (templates == null || !request.reusesStylesheet) {
                TransformerFactory factory = TransformerFactory.newDefaultInstance();
                factory.setErrorListener(reporter);
                templates = factory.newTemplates(new StreamSource(new File(request.stylesheet)));
            }
            Transformer transformer = templates.newTransformer();
            transformer.setErrorListener(reporter);
            request.parameters.forEach(transformer::setParameter);
            transformer.transform(new StreamSource(new File(request.source)), new StreamResult(result));
        } catch (TransformerException error) {
            if (!reporter.hasFailed) {
                reporter.error(error);
            }
        }
        return reporter.hasFailed ? FAILED : 0;
    }

    /** Without a listener, XSLTC tells only of its last error. */
    private static final class Reporter implements ErrorListener {
        private boolean hasFailed;

        @Override
        public void warning(TransformerException warning) {
            System.err.println(warning.getMessage());
        }

        @Override
        public void error(TransformerException error) {
            hasFailed = true;
            System.err.println("ERROR: " + String.valueOf(error.getMessage()).replace('\n', ' '));
        }

        @Override
        public void fatalError(TransformerException error) throws TransformerException {
            error(error);
            throw error;
        }
    }
}
