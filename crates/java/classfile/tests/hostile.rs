//! Small class files that would take gigabytes to read or to rewrite.

use wavestep_classfile::{Class, Edit, Error, Result, opcode};

const RETURN: u8 = 177;

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

fn sized(content: &[u8]) -> Vec<u8> {
    [&(content.len() as u32).to_be_bytes(), content].concat()
}

/// A class with `count` copies of a method, which has this name and this `Code`.
fn class(name: &str, count: u16, code: &[u8]) -> Result<Class> {
    let mut bytes = words(&[0xcafe, 0xbabe, 0, 52, 7]);
    for text in ["A", name, "()V", "Code", "StackMapTable"] {
        bytes.extend([&[1][..], &words(&[text.len() as u16]), text.as_bytes()].concat());
    }
    bytes.extend([7, 0, 1]);
    bytes.extend(words(&[0, 6, 0, 0, 0, count]));
    bytes.extend([words(&[0, 2, 3, 1, 4]), sized(code)].concat().repeat(count.into()));
    Class::read(&[bytes, words(&[0])].concat())
}

fn idling(count: usize) -> Vec<u8> {
    sized(&[vec![0; count], vec![RETURN]].concat())
}

#[test]
fn one_long_name_cannot_be_used_for_every_member() {
    let name = "m".repeat(60_000);
    assert_eq!(class(&name, 3, &[]).unwrap().methods.len(), 3);
    assert_eq!(class(&name, 60_000, &[]).err(), Some(Error::Unsupported("its members' names are too long")));
}

#[test]
fn frames_are_not_padded_without_bound() {
    let rewrite = |locals: u16, frames: u16| {
        let table = sized(&[words(&[frames]), vec![0; frames.into()]].concat());
        let code = [words(&[1, locals]), idling(frames.into()), words(&[0, 1, 5]), table].concat();
        let mut class = class("m", 1, &code)?;
        let code = class.code(0)?.unwrap();
        class.apply(0, &code, &Edit { keeps_int: true, extra_locals: 1, ..Edit::new(&code) })
    };
    assert_eq!(rewrite(300, 300), Ok(()));
    assert_eq!(rewrite(60_000, 60_000), Err(Error::Unsupported("its stack map is too large")));
}

#[test]
fn a_constructor_is_not_followed_without_bound() {
    let follow = |code: Vec<u8>, handlers: u16| {
        let table = words(&[0, 30_000, 0, 0]).repeat(handlers.into());
        let code = [words(&[1, 1]), code, words(&[handlers]), table, words(&[0])].concat();
        let class = class("<init>", 1, &code)?;
        class.code(0)?.unwrap().construction(&class.pool).map(|found| found.len())
    };
    let intricate = Err(Error::Unsupported("its constructor is too intricate"));
    assert_eq!(follow(idling(30_000), 10), Ok(30_001));
    assert_eq!(follow(idling(30_000), 60_000), intricate);
    assert_eq!(follow(sized(&[opcode::ICONST_0; 60_000]), 0), intricate);
}

#[test]
fn a_name_too_long_for_the_pool_is_refused() {
    let mut pool = class("m", 0, &[]).unwrap().pool;
    assert!(pool.add_text(&"a".repeat(65_535)).is_ok());
    assert_eq!(pool.add_text(&"\0".repeat(40_000)), Err(Error::TooLarge("the length of a name")));
}
