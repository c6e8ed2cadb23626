//! `Crypto`'s RSA signatures. A private key is PKCS #8 and a public one is X.509, both in DER.

use rsa::pkcs8::{DecodePrivateKey, DecodePublicKey};
use rsa::{PrivateKey, PublicKey};
use sha1::Sha1;
use sha2::{Sha256, Sha384, Sha512};
use wavestep_apex_runtime::blobs::bytes;
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::exceptions::unsupported;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::natives;
use wavestep_vm::Fault;

natives! {
    "Crypto" {
        "static Blob sign(String algorithm, Blob input, Blob privateKey)" => |c| {
            let (sign, _) = algorithm(c)?;
            let key = PrivateKey::from_pkcs8_der(&bytes(c, 2)?).map_err(|_| invalid_key(c))?;
            sign(&key, &bytes(c, 1)?).map_err(|_| invalid_key(c))
        },
        "static Boolean verify(String algorithm, Blob data, Blob signature, Blob publicKey)" => |c| {
            let (_, verify) = algorithm(c)?;
            let key = PublicKey::from_public_key_der(&bytes(c, 3)?).map_err(|_| invalid_key(c))?;
            verify(&key, &bytes(c, 1)?, &bytes(c, 2)?).is_ok()
        },
    }
}

type Sign = fn(&PrivateKey, &[u8]) -> rsa::Result<Vec<u8>>;
type Verify = fn(&PublicKey, &[u8], &[u8]) -> rsa::Result<()>;

fn algorithm(call: &NativeCall) -> Result<(Sign, Verify)> {
    let name = call.text(0)?;
    Ok(match &*name.to_ascii_uppercase() {
        "RSA" | "RSA-SHA1" => (PrivateKey::pkcs1v15_sign::<Sha1>, PublicKey::pkcs1v15_verify::<Sha1>),
        "RSA-SHA256" => (PrivateKey::pkcs1v15_sign::<Sha256>, PublicKey::pkcs1v15_verify::<Sha256>),
        "RSA-SHA384" => (PrivateKey::pkcs1v15_sign::<Sha384>, PublicKey::pkcs1v15_verify::<Sha384>),
        "RSA-SHA512" => (PrivateKey::pkcs1v15_sign::<Sha512>, PublicKey::pkcs1v15_verify::<Sha512>),
        other if other.starts_with("ECDSA-SHA") => return Err(unsupported(&format!("{name} signatures"))),
        _ => return Err(call.throw("SecurityException", format!("Unrecognized algorithm: {name}"))),
    })
}

fn invalid_key(call: &NativeCall) -> Fault {
    call.throw("SecurityException", "Invalid Crypto Key")
}
