//! `Crypto`: digests, MACs, AES and random numbers.

use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{
    BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, KeyInit, KeyIvInit,
};
use aes::{Aes128, Aes192, Aes256};
use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, Payload};
use hmac::digest::Digest;
use hmac::digest::block_api::BlockSizeUser;
use hmac::{Mac, SimpleHmac};
use wavestep_apex_runtime::blobs::bytes;
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::natives;
use wavestep_vm::Fault;

natives! {
    "Crypto" {
        "static Integer getRandomInteger()" => |c| random_bits(c)? as i32,
        "static Long getRandomLong()" => |c| random_bits(c)? as i64,
        "static Blob generateAesKey(Integer bits)" => |c| match c.long(0)? {
            bits @ (128 | 192 | 256) => random_bytes(c, bits as usize / 8),
            _ => Err(invalid(c, "Invalid key size. Must be 128, 192, or 256")),
        },
        "static Blob generateDigest(String algorithm, Blob input)" => |c| digest(c),
        "static Blob generateMac(String algorithm, Blob input, Blob key)" => |c| mac(c),
        "static Boolean verifyHmac(String algorithm, Blob input, Blob key, Blob mac)" => |c| mac(c)? == bytes(c, 3)?,
        "static Blob encrypt(String algorithm, Blob key, Blob vector, Blob clear)" => |c| chained(c, &bytes(c, 2)?, &bytes(c, 3)?, true),
        "static Blob decrypt(String algorithm, Blob key, Blob vector, Blob cipher)" => |c| chained(c, &bytes(c, 2)?, &bytes(c, 3)?, false),
        "static Blob encryptWithManagedIV(String algorithm, Blob key, Blob clear)" => |c| managed(c, true),
        "static Blob encryptWithManagedIV(String algorithm, Blob key, Blob clear, Blob associated)" => |c| managed(c, true),
        "static Blob decryptWithManagedIV(String algorithm, Blob key, Blob cipher)" => |c| managed(c, false),
        "static Blob decryptWithManagedIV(String algorithm, Blob key, Blob cipher, Blob associated)" => |c| managed(c, false),
    }
}

const BLOCK: usize = 16;
const GCM_VECTOR: usize = 12;

fn no_randomness(error: getrandom::Error) -> Fault {
    Fault::new(format!("the system gives no random numbers: {error}"))
}

pub fn random_bits(call: &NativeCall) -> Result<u64> {
    call.reach_for("a random number")?;
    getrandom::u64().map_err(no_randomness)
}

fn random_bytes(call: &NativeCall, count: usize) -> Result<Vec<u8>> {
    call.reach_for("a random number")?;
    let mut bytes = vec![0; count];
    getrandom::fill(&mut bytes).map_err(no_randomness)?;
    Ok(bytes)
}

fn invalid(call: &NativeCall, message: &str) -> Fault {
    call.throw("InvalidParameterValueException", message)
}

fn digest(call: &NativeCall) -> Result<Vec<u8>> {
    let name = call.text(0)?;
    let input = bytes(call, 1)?;
    Ok(match &*name.to_ascii_uppercase().replace('-', "") {
        "MD5" => md5::Md5::digest(input).to_vec(),
        "SHA1" | "SHA" => sha1::Sha1::digest(input).to_vec(),
        "SHA256" => sha2::Sha256::digest(input).to_vec(),
        "SHA384" => sha2::Sha384::digest(input).to_vec(),
        "SHA512" => sha2::Sha512::digest(input).to_vec(),
        "SHA3256" => sha3::Sha3_256::digest(input).to_vec(),
        "SHA3384" => sha3::Sha3_384::digest(input).to_vec(),
        "SHA3512" => sha3::Sha3_512::digest(input).to_vec(),
        _ => return Err(call.throw("SecurityException", format!("{name} MessageDigest not available"))),
    })
}

fn mac(call: &NativeCall) -> Result<Vec<u8>> {
    fn with<D: Digest + BlockSizeUser>(input: &[u8], key: &[u8]) -> Option<Vec<u8>> {
        Some(SimpleHmac::<D>::new_from_slice(key).ok()?.chain_update(input).finalize().into_bytes().to_vec())
    }
    let name = call.text(0)?;
    let input = bytes(call, 1)?;
    let key = bytes(call, 2)?;
    let made = match &*name.to_ascii_uppercase() {
        "HMACMD5" => with::<md5::Md5>(&input, &key),
        "HMACSHA1" => with::<sha1::Sha1>(&input, &key),
        "HMACSHA256" => with::<sha2::Sha256>(&input, &key),
        "HMACSHA512" => with::<sha2::Sha512>(&input, &key),
        _ => None,
    };
    made.ok_or_else(|| call.throw("SecurityException", format!("Algorithm {name} not available")))
}

fn key(call: &NativeCall) -> Result<Vec<u8>> {
    let name = call.text(0)?;
    let key = bytes(call, 1)?;
    let size = match name.to_ascii_uppercase().trim_end_matches("-CBC") {
        "AES128" => 16,
        "AES192" => 24,
        "AES256" | "AES256-GCM" => 32,
        _ => {
            return Err(invalid(
                call,
                &format!("Invalid algorithm '{name}'. Must be AES128, AES192, or AES256."),
            ));
        }
    };
    if key.len() == size {
        Ok(key)
    } else {
        Err(invalid(call, &format!("Invalid private key. Must be {size} bytes.")))
    }
}

fn is_galois(call: &NativeCall) -> Result<bool> {
    Ok(call.text(0)?.eq_ignore_ascii_case("AES256-GCM"))
}

/// AES in CBC mode.
fn chained(call: &NativeCall, vector: &[u8], input: &[u8], encrypts: bool) -> Result<Vec<u8>> {
    fn with<C>(key: &[u8], vector: &[u8], input: &[u8], encrypts: bool) -> Option<Vec<u8>>
    where
        C: BlockCipherEncrypt + BlockCipherDecrypt + KeyInit,
    {
        if encrypts {
            Some(cbc::Encryptor::<C>::new_from_slices(key, vector).ok()?.encrypt_padded_vec::<Pkcs7>(input))
        } else {
            cbc::Decryptor::<C>::new_from_slices(key, vector).ok()?.decrypt_padded_vec::<Pkcs7>(input).ok()
        }
    }
    let key = key(call)?;
    let made = match key.len() {
        _ if is_galois(call)? => {
            return Err(wavestep_apex_runtime::exceptions::unsupported("AES256-GCM without a managed IV"));
        }
        _ if vector.len() != BLOCK => {
            return Err(invalid(call, "Invalid initialization vector. Must be 16 bytes."));
        }
        16 => with::<Aes128>(&key, vector, input, encrypts),
        24 => with::<Aes192>(&key, vector, input, encrypts),
        _ => with::<Aes256>(&key, vector, input, encrypts),
    };
    made.ok_or_else(|| {
        call.throw("SecurityException", match input.len() % BLOCK {
            0 => "Given final block not properly padded. Such issues can arise if a bad key is used during decryption.",
            _ => "Input length must be multiple of 16 when decrypting with padded cipher",
        })
    })
}

fn galois(call: &NativeCall, vector: &[u8], input: &[u8], encrypts: bool) -> Result<Vec<u8>> {
    let key = key(call)?;
    let associated = bytes(call, 3).unwrap_or_default();
    let payload = Payload { msg: input, aad: &associated };
    let made =
        Aes256Gcm::new_from_slice(&key).ok().zip(vector.try_into().ok()).and_then(|(cipher, vector)| {
            if encrypts { cipher.encrypt(vector, payload).ok() } else { cipher.decrypt(vector, payload).ok() }
        });
    made.ok_or_else(|| call.throw("SecurityException", "Tag mismatch"))
}

/// The vector goes before the cipher text, and for GCM its length goes before that.
fn managed(call: &NativeCall, encrypts: bool) -> Result<Vec<u8>> {
    let input = bytes(call, 2)?;
    let is_galois = is_galois(call)?;
    let (header, size): (&[u8], _) = if is_galois { (&[GCM_VECTOR as u8], GCM_VECTOR) } else { (&[], BLOCK) };
    let cipher = if is_galois { galois } else { chained };
    if encrypts {
        let vector = random_bytes(call, size)?;
        return Ok([header, &vector, &cipher(call, &vector, &input, true)?].concat());
    }
    let (vector, rest) =
        input.get(header.len()..).and_then(|rest| rest.split_at_checked(size)).unwrap_or_default();
    cipher(call, vector, rest, false)
}
