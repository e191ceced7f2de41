"""A time-stamp authority on loopback. OpenSSL makes its replies; a test clock can redate them."""

import subprocess
import threading
from datetime import UTC, datetime
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer

from asn1crypto import tsp
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM
CONFIG = """\
[tsa]
default_tsa = only
[only]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
"""


def _certificate(name, key, issuer, issuer_key, extensions, until):
    def named(text):
        return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])

    builder = x509.CertificateBuilder(
        issuer_name=named(issuer),
        subject_name=named(name),
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime(2000, 1, 1, tzinfo=UTC),
        not_valid_after=until,
    )
    for extension in extensions:
        builder = builder.add_extension(extension, critical=True)
    return builder.sign(issuer_key, hashes.SHA256()).public_bytes(PEM)


class Authority:
    def __init__(self, folder, clock=None, name="Loopback", until=datetime(2099, 1, 1, tzinfo=UTC)):
        self.folder, self.clock, self.root = folder, clock, folder / "root.pem"
        self.requests = []
        # A function from a request to an HTTP status and a body, in place of an honest reply.
        self.fault = None
        root_key, self.key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        folder.mkdir()
        issuing = [x509.BasicConstraints(ca=True, path_length=None)]
        stamping = [x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING])]
        self.root.write_bytes(_certificate(name, root_key, name, root_key, issuing, until))
        (folder / "signer.pem").write_bytes(_certificate("Signer", self.key, name, root_key, stamping, until))
        (folder / "signer.key").write_bytes(
            self.key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )
        (folder / "tsa.cnf").write_text(CONFIG, "utf-8")

    def reply(self, request):
        (self.folder / "request").write_bytes(request)
        command = ["openssl", "ts", "-reply", "-config", "tsa.cnf", "-queryfile", "request"]
        reply = subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout
        return self._redate(reply) if self.clock else reply

    def _redate(self, reply):
        response = tsp.TimeStampResp.load(reply)
        signed = response["time_stamp_token"]["content"]
        info = signed["encap_content_info"]["content"].parsed
        info["gen_time"] = self.clock().replace(microsecond=0)
        signed["encap_content_info"]["content"] = info
        signer = signed["signer_infos"][0]
        for attribute in signer["signed_attrs"]:
            if attribute["type"].native == "message_digest":
                attribute["values"] = [sha256(info.dump()).digest()]
        # The signature covers the attributes as a SET, not under their context tag.
        covered = b"\x31" + signer["signed_attrs"].dump()[1:]
        signer["signature"] = self.key.sign(covered, ec.ECDSA(hashes.SHA256()))
        return response.dump()

    def __enter__(self):
        authority = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = self.rfile.read(int(self.headers["Content-Length"]))
                authority.requests.append(request)
                status, body = (
                    authority.fault(request) if authority.fault else (200, authority.reply(request))
                )
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self.server.server_port}/"
        self.thread = threading.Thread(target=self.server.serve_forever, args=[0.005])
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.thread.join()
        self.server.server_close()

    def witness(self, root):
        """Name this authority in a lab's settings."""
        with (root / "lab.yaml").open("a", encoding="utf-8") as settings:
            settings.write(f"\nwitnesses:\n  - url: {self.url}\n    root: {self.root}\n")
