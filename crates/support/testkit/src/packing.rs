//! A recording without its checksums and compression, for tests that craft one or look inside one.
//! It follows `docs/format.md` and shares no code with the reader, so each is a check on the other.

const MAGIC: &[u8] = b"\x89WST\r\n\x1a\n";
const VERSION: u32 = 2;

pub const HEADER: u8 = 1;
pub const DECLARATIONS: u8 = 2;
pub const PAGES: u8 = 3;
pub const CHUNK: u8 = 4;
pub const END: u8 = 5;
pub const CUT: u8 = 6;
pub const OBJECTS: u8 = 7;

/// How many parcels a chunk has before its directory.
pub const SECTIONS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub kind: u8,
    pub notable: u8,
    /// Of a block of pages or objects, these two are the low and the high half of its key.
    pub events: u32,
    pub steps: u32,
    /// Of a chunk, those before its directory.
    pub parcels: Vec<Vec<u8>>,
    /// What a chunk's directory lists, each with its key.
    pub parts: Vec<(u8, Vec<u8>)>,
}

impl Block {
    pub fn of(kind: u8, content: impl Into<Vec<u8>>) -> Self {
        Self { kind, parcels: vec![content.into()], ..Self::default() }
    }
}

/// Unsigned LEB128.
pub fn number(value: u64) -> Vec<u8> {
    let rest = std::iter::successors(Some(value), |rest| Some(rest >> 7).filter(|&rest| rest > 0));
    rest.map(|rest| rest as u8 & 0x7f | u8::from(rest > 0x7f) << 7).collect()
}

fn parcel(content: &[u8]) -> Vec<u8> {
    let frame = if content.is_empty() { Vec::new() } else { zstd::bulk::compress(content, 1).unwrap() };
    let length = (frame.len() as u32).to_le_bytes();
    let checksum = crc32fast::hash(&[&length[..], &frame].concat());
    [&length[..], &checksum.to_le_bytes(), &frame].concat()
}

pub fn pack(blocks: &[Block]) -> Vec<u8> {
    let mut file = [MAGIC, &VERSION.to_le_bytes()].concat();
    for block in blocks {
        let mut rest: Vec<u8> = block.parcels.iter().flat_map(|content| parcel(content)).collect();
        if block.kind == CHUNK {
            let mut directory = Vec::new();
            let mut listed = Vec::new();
            for (key, content) in &block.parts {
                directory.extend([number((*key).into()), number(listed.len() as u64)].concat());
                listed.extend(parcel(content));
            }
            rest.extend([parcel(&directory), listed].concat());
        }
        let mut header = vec![block.kind, block.notable];
        header.extend([block.events.to_le_bytes(), block.steps.to_le_bytes()].concat());
        header.extend((rest.len() as u64).to_le_bytes());
        header.extend(crc32fast::hash(&header).to_le_bytes());
        file.extend([header, rest].concat());
    }
    file
}

/// The file must be whole and sound. The pages of format 1 are given the addresses that format 2 states.
pub fn unpack(file: &[u8]) -> Vec<Block> {
    let word = |bytes: &[u8], at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap());
    let mut rest = &file.strip_prefix(MAGIC).unwrap()[size_of_val(&VERSION)..];
    let mut blocks = Vec::new();
    while let Some((header, after)) = rest.split_at_checked(22) {
        let mut body = &after[..word(header, 10) as usize];
        let mut parcels = Vec::new();
        let lacks_address = header[0] == PAGES && word(file, MAGIC.len()) == 1;
        rest = &after[body.len()..];
        while !body.is_empty() {
            let frame;
            (frame, body) = body[8..].split_at(word(body, 0) as usize);
            parcels.push(if frame.is_empty() { Vec::new() } else { zstd::decode_all(frame).unwrap() });
        }
        let mut listed =
            parcels.split_off(if header[0] == CHUNK { SECTIONS } else { parcels.len() }).into_iter();
        let directory = listed.next().unwrap_or_default();
        let keys = directory.split_inclusive(|&byte| byte < 0x80).step_by(2).map(|key| key[0]);
        let events = if lacks_address { (file.len() - after.len()) as u32 } else { word(header, 2) };
        let steps = word(header, 6);
        let parts = keys.zip(listed).collect();
        blocks.push(Block { kind: header[0], notable: header[1], events, steps, parcels, parts });
    }
    blocks
}
